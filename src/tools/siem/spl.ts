import type { Meaning } from "../services/types.ts";

/** Apps can add any command, so only these count as reads. */
const READERS = new Set(
  `abstract accum addcoltotals addinfo addtotals analyzefields anomalies anomalousvalue anomalydetection append
  appendcols appendpipe arules associate autoregress bin bucket bucketdir chart cluster cofilter concurrency contingency
  convert correlate datamodel dbinspect dedup delta diff erex eval eventcount eventstats extract fieldformat fields
  fieldsummary filldown fillnull findtypes folderize foreach format fromjson gauge gentimes geom geomfilter geostats head highlight
  iconify inputcsv inputlookup iplocation join kmeans kv kvform loadjob localize localop lookup makecontinuous makemv makeresults
  mcatalog metadata metasearch mpreview msearch mstats multikv multisearch mvcombine mvexpand nomv noop outlier overlap pivot
  predict rangemap rare regex reltime rename replace require return reverse rex scrub search searchtxn selfjoin set
  setfields sichart sirare sistats sitimechart sitop sort spath stats strcat streamstats table tags tail timechart
  timewrap tojson top transaction transpose trendline tstats typeahead typer union uniq untable walklex where x11 xmlkv
  xmlunescape xpath xyseries`.split(/\s+/),
);

const EFFECTS: [RegExp, string][] = [
  [/^delete$/, "deletes events"],
  [/^(collect|mcollect|meventcollect|tscollect|stash|summaryindex|sumindex)$/, "writes to an index"],
  [/^(outputlookup|outputcsv|dump)$/, "writes a file or a lookup"],
  [/^(sendemail|sendalert)$/, "sends results out"],
  [/^(script|run|runshellscript)$/, "runs a script on the search head"],
  [/^(map|savedsearch|from)$/, "runs further SPL that cannot be seen here"],
  [/^rest$/, "reads management endpoints, some of which hold credentials"],
];

/** Splunk wants a command first. One that opens with a pipe is left as it is. */
export function withCommand(query: string): string {
  return /^(\||search\s)/i.test(query) ? query : `search ${query}`;
}

/** What a search does, by the commands in it and in its subsearches. Whatever cannot be read counts as a write. */
export function gradeSpl(query: string): Meaning {
  const asks = (reason: string): Meaning => ({ risk: "high", reason });
  if (query.includes("`")) return asks("has a macro or a comment in its SPL, which can hide any command");
  const bare = withCommand(query).replace(/\\[\s\S]|"[^"\\]*(?:\\[\s\S][^"\\]*)*"/g, (found) =>
    found[0] === '"' ? " _ " : found,
  );
  if (bare.includes('"')) return asks("has unbalanced or escaped quotes in its SPL, so its commands are unclear");
  if (/[|[]\s*\[/.test(bare)) return asks("has a subsearch in a command's place, whose result can be any command");
  const commands = bare
    .split(/[|[]/)
    .flatMap((stage) => /\S+/.exec(stage)?.[0].replace(/\]+$/, "").toLowerCase() ?? []);
  const reasons = [...new Set(commands)]
    .filter((command) => !READERS.has(command))
    .map(
      (command) =>
        `${EFFECTS.find(([name]) => name.test(command))?.[1] ?? "runs a command not known to only read"} (${command})`,
    );
  return reasons.length > 0 ? asks(reasons.join(", and ")) : { risk: "safe", reason: "runs SPL that only reads" };
}
