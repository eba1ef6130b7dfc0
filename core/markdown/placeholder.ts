/** What stands for a secret in a masked text. The group is its id. */
export const PLACEHOLDER = /\[SECRET:(\d+)\]/g;

export function placeholder(id: string): string {
  return `[SECRET:${id}]`;
}

export function holdsPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

/** Whether a link's target holds a template's code or a secret, so that nothing tells where it leads. */
export function isUnfilled(target: string): boolean {
  return /<%|\{\{|\[SECRET:/.test(target);
}
