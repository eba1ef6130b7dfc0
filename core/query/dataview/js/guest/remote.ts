// Pages and list items stay outside the sandbox. Their fields come in when first read, a column at a time.
import { DateTime, Duration } from "luxon";
import { refuse } from "../../../../obsidian/sandbox/guest/host.ts";
import type { Tagged, Wire } from "../protocol.ts";
import { DataArray } from "./data-array.ts";
import { ask, Link } from "./values.ts";

/** A field that is read again and again is fetched for ever more objects at once. */
const READ_AHEAD = { first: 8, growth: 4, most: 2048 };
/** An object's number, until it has all of its fields. */
const ID = Symbol("id");

type Target = Record<string | symbol, unknown> & { [ID]?: number };

const columns = new Map<string | undefined, { readAhead: number; cells: Map<number, Wire> }>();

function cell(id: number, key?: string): Wire {
  let column = columns.get(key);
  if (!column) columns.set(key, (column = { readAhead: READ_AHEAD.first, cells: new Map() }));
  const { cells, readAhead } = column;
  const known = cells.get(id);
  if (known !== undefined) return known;
  let count = 1;
  while (count < readAhead && !cells.has(id + count)) count++;
  ask("column", id, count, key).forEach((wire, index) => cells.set(id + index, wire));
  column.readAhead = Math.min(readAhead * READ_AHEAD.growth, READ_AHEAD.most);
  return cells.get(id)!;
}

function get(target: Target, key: string | symbol): unknown {
  const own = target[key];
  if (own !== undefined || typeof key === "symbol" || target[ID] === undefined || key in target) return own;
  const value = decode(cell(target[ID], key));
  return value === undefined ? value : (target[key] = value);
}

function complete(target: Target): Target {
  for (const key of target[ID] === undefined ? [] : (cell(target[ID]) as string[])) {
    const value = get(target, key);
    // Puts the fields in the page's order, whichever were read first.
    delete target[key];
    target[key] = value;
  }
  delete target[ID];
  return target;
}

const LAZY: ProxyHandler<Target> = {
  get,
  has: (target, key) => get(target, key) !== undefined,
  getOwnPropertyDescriptor: (target, key) =>
    get(target, key) === undefined && !(key in target)
      ? undefined
      : Reflect.getOwnPropertyDescriptor(target, key),
  ownKeys: (target) => Reflect.ownKeys(complete(target)),
  deleteProperty: (target, key) => Reflect.deleteProperty(complete(target), key),
};

/** A new object each time, since scripts write on pages. */
export function remote(id: number): object {
  return new Proxy({ [ID]: id }, LAZY);
}

/** Dates cannot be changed, many are the same day, and each is slow to make. */
const dates = new Map<number, DateTime>();

export function decode(wire: Wire): unknown {
  if (typeof wire !== "object" || wire === null) return wire;
  const { id, dataArray, link, date, zone, duration, object, number } = wire as Tagged;
  if (id !== undefined) return remote(id);
  if (dataArray) return new DataArray(dataArray.map(decode));
  if (link) return new Link(...link);
  if (date !== undefined) {
    if (zone) return DateTime.fromMillis(date, { zone });
    if (!dates.has(date)) dates.set(date, DateTime.fromMillis(date));
    return dates.get(date);
  }
  if (duration) return Duration.fromObject(duration);
  if (object) return Object.fromEntries(Object.entries(object).map(([key, item]) => [key, decode(item)]));
  return Array.isArray(wire) ? wire.map(decode) : number && Number(number);
}

export function encode(value: unknown): Wire {
  if (typeof value === "function") return refuse("A JavaScript function inside a Dataview expression");
  if (typeof value === "number" && !Number.isFinite(value)) return { number: String(value) };
  if (typeof value !== "object" || value === null) return (value ?? null) as Wire;
  if (Array.isArray(value)) return Array.from(value, encode);
  if (value instanceof Link)
    return { link: [value.path, value.type, value.subpath ?? null, value.display ?? null, value.embed] };
  if (value instanceof DateTime)
    return { date: value.toMillis(), zone: value.zone.type === "system" ? undefined : value.zone.name };
  if (value instanceof Duration) return { duration: value.toObject() };
  const id = (value as Target)[ID];
  if (id !== undefined) return { id };
  return { object: Object.fromEntries(Object.entries(value).map(([key, item]) => [key, encode(item)])) };
}
