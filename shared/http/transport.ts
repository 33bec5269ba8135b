/** A `fetch` bound to one server. It takes a path, adds the credentials, and rejects when no answer comes. */
export type Transport = (path: string, init?: RequestInit) => Promise<Response>;

export type Query = Record<string, string | number | boolean | undefined>;

/** A template tag that keeps each value one path segment: route`/atoms/${id}`. */
export function route(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw({ raw: parts }, ...values.map((value) => encodeURIComponent(value.toWellFormed())));
}

export function withQuery(path: string, query: Query = {}): string {
  const entries = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return entries.length > 0 ? `${path}?${new URLSearchParams(Object.fromEntries(entries))}` : path;
}
