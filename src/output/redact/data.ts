import { clip } from "../../core/text.ts";
import { isEncodedSecret } from "./blocks.ts";
import { MASK } from "./mask.ts";
import { isName } from "./mask-all.ts";
import { isSecretValue, type Secrecy, secrecyOf } from "./names.ts";

/** About the size of the value as JSON. */
const MOST_CHARACTERS = 4_000_000;
const DEEPEST = 100;
/** Text past a cut is still read this far, so that the cut never halves an unrecognised secret. */
const READ_PAST_CUT = 65_536;

/** What a value's place says about it. `all` masks everything below, and `encoded` what looks like Secret data. */
type Place = Secrecy | "all" | "encoded";

/** A bounded copy of a JSON-like value with its secrets masked. */
export function redactData(value: unknown, redact: (text: string) => string, maskAll: boolean): unknown {
  let room = MOST_CHARACTERS;
  let truncated = false;

  function scalar(inner: string | number | bigint, place: Place): unknown {
    const text = String(inner);
    const isSecret =
      place === "all" || (place === "encoded" ? inner === text && isEncodedSecret(text) : isSecretValue(text, place));
    if (isSecret && text !== "") return MASK;
    if (typeof inner !== "string") return inner;
    const masked = redact(inner.slice(0, room + READ_PAST_CUT));
    const length = Math.max(
      0,
      inner.length > room + READ_PAST_CUT ? Math.min(room, masked.length - READ_PAST_CUT) : room,
    );
    truncated ||= masked.length > length;
    room -= Math.min(masked.length, length);
    return clip(masked, length);
  }

  function copy(inner: unknown, place: Place, ancestors: readonly unknown[]): unknown {
    room -= 8;
    if (typeof inner === "string" || typeof inner === "number" || typeof inner === "bigint")
      return scalar(inner, place);
    if (typeof inner !== "object" || inner === null) return inner;
    if (ancestors.length >= DEEPEST || ancestors.includes(inner)) {
      truncated = true;
      return null;
    }
    const path = [...ancestors, inner];
    if ("toJSON" in inner && typeof inner.toJSON === "function") return copy(inner.toJSON(), place, path);
    const entries: [string, unknown][] = [];
    for (const [key, child] of Array.isArray(inner) ? inner.entries() : Object.entries(inner)) {
      if (room <= 0) {
        truncated = true;
        break;
      }
      if (typeof key === "number") entries.push(["", copy(child, place, path)]);
      else entries.push([name(key), copy(child, placeOf(key, inner, place, maskAll && ancestors.length > 0), path)]);
    }
    return Array.isArray(inner) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }

  function name(key: string): string {
    room -= key.length;
    return maskAll && isName(key) ? key : redact(key);
  }

  const result = copy(value, "no", []);
  const canBeMarked = typeof result === "object" && result !== null && !Array.isArray(result);
  return truncated && canBeMarked ? { ...result, truncated: true } : result;
}

function placeOf(key: string, parent: object, above: Place, maskAll: boolean): Place {
  if (above === "all") return "all";
  const { kind, name, Name, key: label } = parent as Record<string, unknown>;
  if (key === "stringData" || (key === "data" && kind === "Secret")) return "all";
  if (maskAll) return "all";
  if (key === "data" && "metadata" in parent && kind !== "ConfigMap") return "encoded";
  const pairName = /^value$/i.test(key) ? (name ?? Name ?? label) : undefined;
  const own = secrecyOf((typeof pairName === "string" ? pairName : key).slice(-100));
  if (own !== "no") return own;
  return above === "encoded" || (above === "sure" && key === "value") ? above : "no";
}
