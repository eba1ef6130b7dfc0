/** How long a shutdown waits for calls in flight before it cancels them. */
export const SHUTDOWN_GRACE_MS = 10_000;

/** Waits for work in flight, but no longer than a shutdown may take. Gives whether it all finished. */
export async function withinGrace(work: Promise<unknown> | undefined): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const expired = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, SHUTDOWN_GRACE_MS, false)));
  const finished = await Promise.race([Promise.resolve(work).then(() => true), expired]);
  clearTimeout(timer);
  return finished;
}
