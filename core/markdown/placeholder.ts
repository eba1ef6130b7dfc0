/** What stands for a secret in a masked text. The group is its id. */
export const PLACEHOLDER = /\[SECRET:(\d+)\]/g;

export function placeholder(id: string): string {
  return `[SECRET:${id}]`;
}
