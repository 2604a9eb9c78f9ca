import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { ApprovalRequest } from "../../src/runtime/approvals/request.ts";
import type { About, ConversationList, Overview } from "../../src/web/api/types.ts";
import type { Loaded } from "./requests.ts";

/** What every view shares. */
export interface Shared {
  about: About;
  overview: Overview;
  conversations: Loaded<ConversationList>;
  /** Opens a request in the approval dialog. */
  review(request: ApprovalRequest): void;
}

export const SharedContext = createContext<Shared | undefined>(undefined);

export function useShared(): Shared {
  const shared = useContext(SharedContext);
  if (!shared) throw new Error("A view was drawn outside the app.");
  return shared;
}
