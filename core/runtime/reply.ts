import { messageOf, MynoteError } from "../base/errors.ts";
import { imagesOf } from "../base/images.ts";
import { jsonBytes, within } from "../base/json.ts";
import { replyBytes } from "../base/page.ts";
import { fitBytes } from "../base/text.ts";
import { restartAdvice } from "../package.ts";

type Content = { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

/** The result of `tools/call`. */
export interface ToolReply {
  content: Content[];
  isError?: true;
}

const CUT_NOTICE = "The reply was cut to fit. Ask for less, or continue with offset.";

/** Room for the notice, and for the marks that say where text was cut. */
const NOTICE_BYTES = 200;

/** Shrinks plain JSON data to about `budget` bytes. Small fields stay whole; lists and texts lose their ends. */
function shrink(value: unknown, budget: number): unknown {
  if (jsonBytes(value) <= budget) return value;
  if (typeof value === "string") {
    let text = fitBytes(value, budget);
    while (text && jsonBytes(text) > budget - 3)
      text = fitBytes(text, Math.floor(Buffer.byteLength(text) * 0.9));
    return `${text}…`;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const kept = within(value, budget - 1);
    return kept.length > 0 ? kept : [shrink(value[0], budget - 2)];
  }
  let left = budget - 2;
  const fields = Object.entries(value).map(([key, field]) => ({ key, field, bytes: jsonBytes(field) }));
  const kept = new Map<string, unknown>();
  fields
    .toSorted((a, b) => a.bytes - b.bytes)
    .forEach(({ key, field }, index) => {
      const keyBytes = jsonBytes(key) + 2;
      const shrunk = shrink(field, Math.max(left / (fields.length - index), Math.min(left, 200)) - keyBytes);
      const bytes = keyBytes + jsonBytes(shrunk);
      if (bytes > left) return;
      left -= bytes;
      kept.set(key, shrunk);
    });
  return Object.fromEntries(fields.flatMap(({ key }) => (kept.has(key) ? [[key, kept.get(key)]] : [])));
}

function textOf(result: unknown): string {
  const text = typeof result === "string" ? result : JSON.stringify(result ?? {});
  if (Buffer.byteLength(text) <= replyBytes()) return text;
  const budget = replyBytes() - NOTICE_BYTES;
  if (typeof result === "string") return `${fitBytes(text, budget)}\n[truncated: ${CUT_NOTICE}]`;
  const data: unknown = JSON.parse(text);
  const whole = Array.isArray(data) ? { total: data.length, items: data } : data;
  // A `next` would now skip what was cut.
  return JSON.stringify({
    ...(shrink(whole, budget) as object),
    next: undefined,
    truncated: true,
    notice: CUT_NOTICE,
  });
}

export function successReply(result: unknown): ToolReply {
  const images = imagesOf(result).map(({ bytes, mimeType }): Content => ({
    type: "image",
    data: Buffer.from(bytes).toString("base64"),
    mimeType,
  }));
  return { content: [{ type: "text", text: textOf(result) }, ...images] };
}

export function errorReply({ code, message, details }: MynoteError): ToolReply {
  const { code: _, message: __, ...rest } = details;
  return { content: [{ type: "text", text: textOf({ error: { code, message, ...rest } }) }], isError: true };
}

/** After an upgrade, any failure may come from a part that could no longer be loaded. */
export function withRestartAdvice(error: MynoteError): MynoteError {
  const advice = restartAdvice();
  if (!advice) return error;
  const isMissing = /Cannot find (?:module|package)|Module not found/.test(error.message);
  if (!isMissing) return new MynoteError(error.code, `${error.message} ${advice}`, error.details);
  return new MynoteError("RESTART_NEEDED", advice, error.details);
}

/** A plugin may bring its own copy of the class, so the name is what counts. */
export function asMynoteError(error: unknown, tool: string): MynoteError {
  if (error instanceof MynoteError) return error;
  const { name, code, message, details } = Object(error) as Partial<MynoteError>;
  if (name === "MynoteError" && code && message) return new MynoteError(code, message, details);
  return Object.assign(new MynoteError("TOOL_FAILED", `${tool} failed: ${messageOf(error)}`), {
    cause: error,
  });
}
