import type { WebPage, WebRequest } from "./fetch.ts";

/** One page of a public web address's main content, as Markdown. The converter is loaded on first use. */
export async function fetchWeb(request: WebRequest, signal: AbortSignal): Promise<WebPage> {
  const { fetchPage } = await import("./fetch.ts");
  return fetchPage(request, signal);
}
