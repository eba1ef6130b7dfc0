// What scripts expect of Obsidian's window, beyond plain JavaScript.
import { app, loadMoment, Notice } from "./app.ts";
import { job, only, refuse, watch } from "./host.ts";
import { requireFrom } from "./modules.ts";

declare const askIntl: (kind: string, method: string, args: string) => string;

/** What the browser and popular plugins add. A script that tests for one would otherwise go on without it. */
const MISSING = ["localStorage", "XMLHttpRequest", "customJS", "cJS", "renderChart", "renderHeatmapCalendar"];
const INTL_CLASSES = ["Collator", "DateTimeFormat", "ListFormat", "NumberFormat", "RelativeTimeFormat"];
const INTL_METHODS = ["compare", "format", "formatToParts", "resolvedOptions"];

export function installGlobals(): void {
  const RealDate = Date;
  const now = (): number => RealDate.now() + job.clockShiftMs;
  // Nothing is gained by waiting, so a timer is only a turn in the queue.
  const setTimeout = (callback: () => unknown): void => void watch(Promise.resolve().then(callback));
  Object.assign(globalThis, {
    window: globalThis,
    self: globalThis,
    app,
    Notice,
    setTimeout,
    setInterval: setTimeout,
    requestAnimationFrame: setTimeout,
    clearTimeout() {},
    clearInterval() {},
    sleep: async () => {},
    console: new Proxy({}, { get: () => () => {} }),
    require: requireFrom(""),
    fetch: async () => refuse("The web"),
    request: async () => refuse("The web"),
    requestUrl: async () => refuse("The web"),
    navigator: only("navigator", { language: job.locale }),
    Date: new Proxy(RealDate, {
      construct: (type, args, subclass) => Reflect.construct(type, args.length ? args : [now()], subclass),
      get: (type, key) => (key === "now" ? now : Reflect.get(type, key)),
    }),
  });
  Object.defineProperty(globalThis, "moment", { get: loadMoment, configurable: true });
  for (const name of MISSING)
    Object.defineProperty(globalThis, name, { get: () => refuse(name), configurable: true });
  installIntl();
  for (const { prototype } of [Array, Map, Set]) {
    const forEach = Reflect.get(prototype, "forEach") as (visit: unknown) => void;
    extend(prototype, {
      forEach(this: object, visit: (...args: unknown[]) => unknown, self?: unknown) {
        forEach.call(this, (item: unknown, key: unknown) => {
          const result = visit.call(self, item, key, this);
          if (result instanceof Promise) void watch(result);
        });
      },
    });
  }

  // Obsidian adds these.
  extend(String.prototype, { contains: Reflect.get(String.prototype, "includes") });
  extend(Array.prototype, {
    contains: Reflect.get(Array.prototype, "includes"),
    first(this: unknown[]) {
      return this[0];
    },
    last(this: unknown[]) {
      return this.at(-1);
    },
    unique(this: unknown[]) {
      return [...new Set(this)];
    },
  });
}

function extend(prototype: object, methods: object): void {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}

/** QuickJS has no `Intl`, and its methods that take a language ignore it. */
function installIntl(): void {
  const borrow = (name: string) =>
    function (locale: unknown = job.locale, options?: object) {
      const kind = JSON.stringify([name, locale, options]);
      const method =
        (key: string) =>
        (...args: unknown[]): unknown => {
          const given = name === "DateTimeFormat" ? [Number(args[0] ?? Date.now())] : args;
          return JSON.parse(askIntl(kind, key, JSON.stringify(given)));
        };
      return Object.fromEntries(INTL_METHODS.map((key) => [key, method(key)]));
    };
  Object.assign(globalThis, { Intl: Object.fromEntries(INTL_CLASSES.map((name) => [name, borrow(name)])) });

  const day = { year: "numeric", month: "numeric", day: "numeric" };
  const time = { hour: "numeric", minute: "numeric", second: "numeric" };
  const showing = (parts: object, partNames: RegExp) =>
    function (this: Date, locale?: string, options = {}): string {
      if (Number.isNaN(+this)) return "Invalid Date";
      const hasParts = Object.keys(options).some((key) => partNames.test(key));
      return Intl.DateTimeFormat(locale, hasParts ? options : { ...parts, ...options }).format(this);
    };
  extend(Date.prototype, {
    toLocaleDateString: showing(day, /^(?:weekday|year|month|day|dateStyle)$/),
    toLocaleTimeString: showing(time, /^(?:hour|minute|second|timeStyle)$/),
    toLocaleString: showing({ ...day, ...time }, /^(?:weekday|year|month|day|hour|minute|second)$|Style$/),
  });
  extend(Number.prototype, {
    toLocaleString(this: number, locale?: string, options?: object) {
      return Intl.NumberFormat(locale, options).format(this);
    },
  });
  const usual = JSON.stringify(["Collator", job.locale]);
  extend(String.prototype, {
    localeCompare(this: string, other: unknown, ...how: unknown[]) {
      const kind = how.length > 0 ? JSON.stringify(["Collator", how[0] ?? job.locale, how[1]]) : usual;
      return Number(askIntl(kind, "compare", JSON.stringify([this, String(other)])));
    },
  });
}
