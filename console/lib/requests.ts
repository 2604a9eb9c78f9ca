import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../src/core/errors.ts";
import type { Watched } from "../../src/web/api/types.ts";
import { ApiError, api } from "./api.ts";

const RETRY_MS = 1_000;

export interface Loaded<Value> {
  /** The last value, which stays while the next one loads. */
  value?: Value | undefined;
  error?: string | undefined;
  loading: boolean;
  reload(): void;
}

/** Loads a value, and again whenever one of `inputs` changes. */
export function useLoad<Value>(load: (signal: AbortSignal) => Promise<Value>, inputs: unknown[]): Loaded<Value> {
  const [state, setState] = useState<Omit<Loaded<Value>, "reload">>({ loading: true });
  const [round, setRound] = useState(0);
  useEffect(() => {
    const stale = new AbortController();
    setState((before) => ({ ...before, loading: true }));
    load(stale.signal).then(
      (value) => stale.signal.aborted || setState({ value, loading: false }),
      (error) => stale.signal.aborted || setState(({ value }) => ({ value, error: messageOf(error), loading: false })),
    );
    return () => stale.abort();
  }, [...inputs, round]);
  return { ...state, reload: () => setRound((before) => before + 1) };
}

export interface Action<Args extends unknown[]> {
  run(...args: Args): Promise<void>;
  busy: boolean;
  error: string | undefined;
}

/** Something that a person sets off, with its progress and its failure. */
export function useAction<Args extends unknown[]>(work: (...args: Args) => Promise<unknown>): Action<Args> {
  const [{ busy, error }, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(...args: Args): Promise<void> {
    setState({ busy: true });
    try {
      await work(...args);
      setState({ busy: false });
    } catch (failure) {
      setState({ busy: false, error: messageOf(failure) });
    }
  }
  return { run, busy, error };
}

/** Follows something on the server, through any loss of the connection. Gives the failure while there is one. */
export function useWatch<News extends Watched>(
  path: string | undefined,
  onNews: (news: News) => void,
): ApiError | undefined {
  const [failure, setFailure] = useState<ApiError>();
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    async function follow(watched: string): Promise<void> {
      for (let seen = ""; !signal.aborted;) {
        const news = await api<News | undefined>(watched, { query: { seen }, signal }).catch(
          (error: ApiError) => error,
        );
        if (signal.aborted) return;
        setFailure(news instanceof ApiError ? news : undefined);
        if (news instanceof ApiError) {
          if (news.status === 404) return;
          // Starting afresh gets an answer at once, where waiting for news would keep the failure on screen.
          seen = "";
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        } else if (news) {
          seen = news.cursor;
          onNews(news);
        }
      }
    }
    if (path) void follow(path);
    return () => leaving.abort();
  }, [path]);
  return failure;
}
