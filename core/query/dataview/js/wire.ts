import { DateTime, Duration } from "luxon";
import { getOrAdd } from "../../../base/collections.ts";
import { FileFields } from "../page.ts";
import type { Context } from "../operators.ts";
import { ExternalLink, type Fields, is, Link, type Value } from "../values.ts";
import type { Tagged, Wire } from "./protocol.ts";

/** Turns values into JSON and back for one sandbox, and numbers the objects that it has been told of. */
export class Codec {
  readonly objects: Fields[] = [];
  readonly #ids = new Map<Fields, number>();

  idOf(fields: Fields): number {
    return getOrAdd(this.#ids, fields, () => this.objects.push(fields) - 1);
  }

  field(fields: Fields, key: string, context: Context): Wire {
    const wire = this.encode(fields.get(key), context);
    return fields instanceof FileFields && Array.isArray(wire) ? { dataArray: wire } : wire;
  }

  encode(value: Value | undefined, context: Context, depth = 0): Wire {
    context.work.enter(depth);
    if (value === undefined || typeof value === "function") return {};
    if (typeof value === "number" && !Number.isFinite(value)) return { number: String(value) };
    if (typeof value === "string") context.work.spend(value.length >> 4);
    if (typeof value !== "object" || value === null) return value;
    const inner = (item: Value): Wire => this.encode(item, context, depth + 1);
    if (is(value, "array")) return value.map(inner);
    if (value instanceof ExternalLink) return value.markdown;
    if (value instanceof Duration) return { duration: value.toObject() };
    if (value instanceof DateTime)
      return { date: value.toMillis(), zone: value.zone.type === "system" ? undefined : value.zone.name };
    if (value instanceof Link) {
      const { kind = "file", subpath = null, display = null, embed = false } = value.parts;
      return { link: [value.path, kind, subpath, display, embed] };
    }
    if (!(value instanceof Map)) return { id: this.idOf(value) };
    return { object: Object.fromEntries([...value].map(([key, item]) => [key, inner(item)])) };
  }

  decode(wire: Wire, context: Context, depth = 0): Value {
    context.work.enter(depth);
    if (typeof wire !== "object" || wire === null) return wire;
    const inner = (item: Wire): Value => this.decode(item, context, depth + 1);
    if (Array.isArray(wire)) return wire.map(inner);
    const { id, object, link, date, zone, duration, number } = wire as Tagged;
    if (id !== undefined) return this.objects[Number(id)] ?? null;
    if (object) return new Map(Object.entries(object).map(([key, item]) => [key, inner(item)]));
    if (date !== undefined) return DateTime.fromMillis(date, { zone });
    if (duration) return Duration.fromObject(duration);
    if (!link) return number === undefined ? null : Number(number);
    const [target, type, subpath, display, embed] = link;
    const kind = type === "file" ? undefined : type;
    const parts = { target, kind, subpath: subpath ?? undefined, display: display ?? undefined, embed };
    return new Link(parts, { ...context.site, keepsSpelling: true });
  }
}
