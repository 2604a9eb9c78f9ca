import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../src/core/errors.ts";
import type { About } from "../../src/web/api/types.ts";
import { api, hasKey, KEY, session, signIn } from "../lib/api.ts";
import { Problem } from "../parts/states.tsx";
import { App } from "./app.tsx";

type State = { about: About } | { about?: undefined; error?: string };

/** Signs in with the link's token or the pass from before, and else asks for one. */
export function Gate(): VNode | null {
  const [state, setState] = useState<State>();

  async function enter(token: string | undefined): Promise<void> {
    const error = token ? await signIn(token).then(() => undefined, messageOf) : undefined;
    // A link that was already used is no failure in a browser that is still signed in.
    const about = hasKey() ? await api<About>("about").catch(() => undefined) : undefined;
    setState(about ? { about } : { error });
  }

  useEffect(() => {
    const onAddress = (): void => {
      const token = takeToken();
      if (token) void enter(token);
    };
    addEventListener("hashchange", onAddress);
    // Another tab has signed in or out.
    addEventListener("storage", ({ key }) => key === KEY && void enter(undefined));
    session.addEventListener("signed-out", () => setState((before) => (before?.about ? {} : before)));
    void enter(takeToken());
  }, []);

  if (!state) return null;
  return state.about ? <App about={state.about} /> : <SignInForm error={state.error} onToken={enter} />;
}

function tokenIn(text: string): string | undefined {
  return /#token=(\w+)/.exec(text)?.[1];
}

/** The token in the address, which is then taken out of it. */
function takeToken(): string | undefined {
  const token = tokenIn(location.hash);
  if (token) history.replaceState(null, "", location.pathname);
  return token;
}

function SignInForm({ error, onToken }: { error: string | undefined; onToken(token: string): void }): VNode {
  const [typed, setTyped] = useState("");
  function submit(event: Event): void {
    event.preventDefault();
    onToken(tokenIn(typed) ?? typed);
  }
  return (
    <main class="gate">
      <form class="card" onSubmit={submit}>
        <img src="icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to opsbelt</h1>
        <p class="muted">
          Open the newest link that <code>opsbelt serve</code> printed, or paste it here. Each link works once.
        </p>
        <input
          type="password"
          aria-label="Link or console token"
          placeholder="Link or console token"
          autocomplete="off"
          required
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <Problem error={error} />
        <button type="submit" class="button primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
