// The view that the review page and the chat's card both show.
import { render, type VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Answer } from "../protocol.ts";
import { Problem, type Review, ReviewContext, useFailure } from "./context.tsx";
import { Sitting } from "./history.tsx";
import { cardHost, type Host, pageHost, type Setting } from "./hosts.ts";
import { Pending } from "./pending.tsx";
import { wordsFor } from "./words.ts";

const POLL_MS = 1000;
const SETTLE_MS = 500;
const TOAST_MS = 5000;
const PENDING_OPENED = 3;
/** A card sits among the messages of a chat, so it starts short. */
const FIRST_LISTED = { card: 6, page: 40 };

function App({ host, setting }: { host: Host; setting: Setting }): VNode {
  const { vault, note, since, change, locale = navigator.language } = setting;
  const [list, setList] = useState<Answer<"list">>();
  const [wanted, setWanted] = useState(FIRST_LISTED[host.isCard ? "card" : "page"]);
  const [status, setStatus] = useState<Answer<"status">>();
  const [isBusy, setBusy] = useState(false);
  const [toast, setToast] = useState("");
  const [failure, attempt] = useFailure();
  const [outage, poll] = useFailure();
  const turns = useRef({ started: 0, shown: 0 }).current;
  const opened = useRef<string | undefined>(undefined);
  const words = wordsFor(locale);
  const ask: Host["ask"] = (name, request) => host.ask(name, { ...request, vault });

  async function load(): Promise<void> {
    const turn = ++turns.started;
    const first = await ask("list", { note, since, change, offset: 0 });
    while (first.next !== undefined && first.past.length < wanted) {
      const { past, next } = await ask("list", { note, since, change, offset: first.next });
      Object.assign(first, { past: [...first.past, ...past], next });
    }
    if (turn < turns.shown) return;
    turns.shown = turn;
    opened.current ??= first.waiting.length > 0 ? "" : first.past[0]?.id;
    setList(first);
  }
  useEffect(() => attempt(load), [vault, note, since, change, wanted, status?.stamp]);
  useEffect(() => {
    // A chat may hold many cards, and may ask its user about each call.
    if (host.isCard) return;
    const look = (): void =>
      poll(async () => {
        const now = await ask("status", {});
        setStatus((old) => (old?.stamp === now.stamp ? old : now));
      });
    const timer = setInterval(look, POLL_MS);
    look();
    return () => clearInterval(timer);
  }, [vault]);
  useEffect(() => {
    const timer = setTimeout(() => setToast(""), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  const waiting = list?.waiting ?? [];
  document.documentElement.lang = words.language;
  document.title = `${waiting.length > 0 ? `(${waiting.length}) ` : ""}${words.title} · ${list?.vault ?? "mynote"}`;

  const write: Review["write"] = async (work, done) => {
    setBusy(true);
    try {
      const { pending, warning } = await work();
      setToast(pending ? words.held : [done, warning].filter(Boolean).join(". "));
      // The write has happened, so a failure to list must not be taken for its failure.
      await load().catch(() => {});
    } finally {
      setTimeout(() => setBusy(false), SETTLE_MS);
    }
  };
  const review = { ...host, ask, words, write, isBusy, uri: list?.uri ?? "", canUndo: !!list?.canUndo };
  const sittings = Map.groupBy(list?.past.slice(0, wanted) ?? [], ({ sitting }) => sitting.id);

  return (
    <ReviewContext.Provider value={review}>
      <main key={vault} class={host.isCard ? "in-chat" : undefined}>
        <header>
          <h1>{words.title}</h1>
          {!host.isCard && list && list.vaults.length > 1 ? (
            <select
              aria-label={words.vault}
              value={list.vault}
              onChange={(event) => show({ vault: event.currentTarget.value })}
            >
              {list.vaults.map((name) => (
                <option>{name}</option>
              ))}
            </select>
          ) : (
            <span class="vault">{list?.vault}</span>
          )}
          {host.isCard ? (
            <button class="quiet" onClick={() => attempt(load)}>
              {words.refresh}
            </button>
          ) : (
            <button class="quiet" onClick={() => show({ locale: words.language === "en" ? "ja" : "en" })}>
              {words.otherLanguage}
            </button>
          )}
        </header>
        <Problem failure={outage ?? failure} />
        {list?.isInterrupted && <p class="notice bad">{words.interrupted}</p>}
        {waiting.length > 0 && (
          <h2>
            {words.waiting} <span class="count">{waiting.length}</span>
          </h2>
        )}
        {waiting.map((each, index) => (
          <Pending key={each.id} latest={each} startsOpen={index < PENDING_OPENED} />
        ))}
        {sittings.size > 0 && <h2>{words.history}</h2>}
        {[...sittings].map(([id, changes]) => (
          <Sitting key={id} changes={changes} opened={opened.current} />
        ))}
        {list && sittings.size + waiting.length === 0 && (
          <p class="card empty">
            <b>{words.empty}</b>
            {words.emptyHint}
          </p>
        )}
        {list && (list.next !== undefined || list.past.length > wanted) && (
          <button class="more" onClick={() => setWanted(wanted + FIRST_LISTED.page)}>
            {words.older}
          </button>
        )}
        {(note ?? since ?? change) && (
          <button class="more" onClick={() => show({ note: undefined, since: undefined, change: undefined })}>
            {words.showAll}
          </button>
        )}
        {status && (
          <details class="key">
            <summary>{words.keyTitle}</summary>
            <p>{words.keyHint}</p>
            <input
              readOnly
              aria-label={words.key}
              value={status.key}
              onFocus={(event) => event.currentTarget.select()}
            />
          </details>
        )}
        <p class="toast" role="status">
          {toast}
        </p>
      </main>
    </ReviewContext.Provider>
  );
}

let host: Host | undefined;
let setting: Setting = {};

function show(more: Setting): void {
  setting = { ...setting, ...more };
  if (host) render(<App host={host} setting={setting} />, document.body);
}

// The page may not be framed, so a frame is a chat's.
void Promise.resolve(parent === window ? pageHost() : cardHost(show)).then((found) => {
  host = found;
  show({});
});
