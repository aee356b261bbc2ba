// The results, as JSON lines or as a table for each operation.

export interface Row {
  operation: string;
  workload: string;
  library: string;
  ns: number;
}

export interface Results {
  /** How many contenders gave the expected values. */
  checked: number;
  rows: Row[];
}

export function toRows(operation: string, workload: string, times: Map<string, number>): Row[] {
  return [...times].map(([library, ns]) => ({ operation, workload, library, ns }));
}

export function jsonLines(rows: Row[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

/** `unit` is what the nanoseconds are spent on. */
export function tables(rows: Row[], unit: string): string {
  const sections = groups(rows, "operation").flatMap((rows) => [
    `${rows[0].operation}, ns ${unit}`,
    table(rows),
    ...summary(rows),
  ]);
  return sections.map((section) => `${section}\n\n`).join("");
}

/** A line for each workload and a column for each library. */
function table(rows: Row[]): string {
  const libraries = [...new Set(rows.map((row) => row.library))];
  const lines = groups(rows, "workload").map((rows) => [
    rows[0].workload,
    ...libraries.map((library) => time(rows, library)?.toFixed(1) ?? ""),
    ratio(rows)?.toFixed(2).concat("x") ?? "",
  ]);
  const hasRatios = lines.some((line) => line.at(-1) !== "");
  const head = ["workload", ...libraries, ...(hasRatios ? ["fastest peer / triwire"] : [])];
  const widths = head.map((title, at) => Math.max(title.length, ...lines.map((line) => line[at].length)));
  const format = (line: string[]) =>
    `| ${widths.map((width, at) => (at ? line[at].padStart(width) : line[at].padEnd(width))).join(" | ")} |`;
  const rule = `|${widths.map((width) => "-".repeat(width + 2)).join("|")}|`;
  return [format(head), rule, ...lines.map(format)].join("\n");
}

function summary(rows: Row[]): string[] {
  const ratios = groups(rows, "workload").flatMap((rows) => {
    const value = ratio(rows);
    return value === undefined ? [] : [{ workload: rows[0].workload, value }];
  });
  if (ratios.length === 0) return [];
  const mean = Math.exp(ratios.reduce((sum, { value }) => sum + Math.log(value), 0) / ratios.length);
  const least = ratios.reduce((a, b) => (b.value < a.value ? b : a));
  return [`geometric mean ${mean.toFixed(2)}x, least ${least.value.toFixed(2)}x on ${least.workload}`];
}

/** The fastest peer's time over triwire's, if both were timed. A name with brackets is no peer. */
function ratio(rows: Row[]): number | undefined {
  const own = time(rows, "triwire");
  const peers = rows.filter(({ library }) => library !== "triwire" && !library.endsWith(")"));
  return own === undefined || peers.length === 0 ? undefined : Math.min(...peers.map((row) => row.ns)) / own;
}

function time(rows: Row[], library: string): number | undefined {
  return rows.find((row) => row.library === library)?.ns;
}

/** The rows by their value of `key`, in the order in which those first come. */
function groups(rows: Row[], key: "operation" | "workload"): Row[][] {
  return [...new Set(rows.map((row) => row[key]))].map((name) => rows.filter((row) => row[key] === name));
}
