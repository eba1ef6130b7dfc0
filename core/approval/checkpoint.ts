import type { Checkpoint } from "../vault/runner.ts";

const load = (): Promise<typeof import("./hold.ts")> => import("./hold.ts");

/** What an agent's plans must pass before they are saved. */
export const CHECKPOINT: Checkpoint = {
  waitingSteps: async (gate) => (await load()).waitingSteps(gate),
  hold: async (...args) => (await load()).hold(...args),
};
