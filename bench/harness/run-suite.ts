import { pathToFileURL } from "node:url";
import { formatRows, type Row, type Suite } from "./rows.ts";

const suite: Suite = (await import(pathToFileURL(process.argv[2] ?? "").href)).default;
const rows: Row[] = [];
try {
  await suite((row) => rows.push(row));
} catch (error) {
  console.error(error);
  process.exitCode = 1;
}
process.stdout.write(`${formatRows(rows)}\n${process.exitCode ? "FAILED before its end\n" : ""}`, () => process.exit());
