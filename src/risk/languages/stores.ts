// The command languages of Redis and MongoDB.
import { brief, isLiteral, isUnknown, namesSecret } from "../value.ts";
import type { Objection } from "./sql.ts";

const REDIS_READS =
  /^(ping|echo|info|dbsize|time|role|lastsave|select|auth|exists|type|p?ttl|p?expiretime|[hsz]?scan|keys|randomkey|m?get|getrange|getbit|strlen|bitcount|pfcount|h(m?get|getall|keys|vals|len|exists|strlen)|l(len|range|index|pos)|s(card|members|m?ismember|randmember|inter|union|diff)|z(card|count|m?score|(rev)?rank|(rev)?range(byscore|bylex)?)|x(len|range|revrange|info|pending)|geo(pos|dist|hash)|object|command|json\.(get|type)|quit|exit|slowlog (get|len)|client (list|info|id|getname)|config get|memory (usage|stats|doctor|malloc-stats)|latency (latest|history|doctor|graph|histogram)|cluster (info|nodes|slots|shards|myid|keyslot|countkeysinslot|replicas|slaves|links)|acl (whoami|users|cat|log$)|pubsub \w+|module list|script exists|function (list|stats)|sentinel (masters?|replicas|slaves|sentinels|get-master-addr-by-name|ckquorum))( |$)/i;

export function readRedis(words: string[]): Objection | undefined {
  const command = words.join(" ");
  const [, , ...settings] = words;
  const isSecret =
    /^config get /i.test(command) &&
    settings.some((name) => namesSecret(name) || /^[*?[]|^(req|mas|tls)\w*[*?[]/i.test(name) || !isLiteral(name));
  if (
    isSecret ||
    /^(acl (list|getuser)|monitor)\b/i.test(command) ||
    (/^(get|hgetall|mget) /i.test(command) && /secret|passw|api.?key/i.test(command))
  ) {
    return { reason: `runs ${brief(command)}, which can show credentials`, revealsCredentials: true };
  }
  if (/^flush(all|db)/i.test(command)) return { reason: "deletes every key" };
  return REDIS_READS.test(command)
    ? undefined
    : { reason: `runs the Redis command ${brief(command)}, which is not a plain read` };
}

const MAX_CODE = 2000;
const MONGO_READS =
  /^(find|findOne|count|countDocuments|estimatedDocumentCount|distinct|aggregate|explain|limit|skip|sort|project|hint|pretty|toArray|itcount|length|forEach|map|filter|slice|join|stats|dataSize|storageSize|total(Index)?Size|get(Indexes|Collection(Names|Infos)?|SiblingDB|Name|Mongo|DBs|ReplicationInfo|ProfilingStatus|ShardDistribution|BalancerState|Time)|serverStatus|hostInfo|version|currentOp|isMaster|hello|status|conf|config|print\w*|stringify|log|tojson|ObjectId|ISODate|Date|now|NumberLong|function|if|for|adminCommand|runCommand)$/;
const MONGO_COMMANDS =
  /^\(\s*\{?\s*["']?(ping|serverStatus|listDatabases|listCollections|replSetGetStatus|currentOp|dbStats|collStats|buildInfo|hello|isMaster|top|getLog|connPoolStats|getParameter)\b/;

/** mongosh runs JavaScript, so only calls by name to known readers pass. */
export function readMongo(code: string): Objection | undefined {
  if (/^\s*show (dbs|databases|collections|tables|logs?)\s*;?\s*$/.test(code)) return undefined;
  if (code.length > MAX_CODE) return { reason: "runs more JavaScript than can be followed" };
  const bare = code.replace(/"[^"\\\n]*"|'[^'\\\n]*'/g, '""');
  // A method that is only named, not called, could be handed to forEach or given another name.
  const indirect =
    /[`\\]|\/[/*]|[\])]\s*\(|[\w)]\s*\[(?!\d+\])|\?\.|(?<![=!<>])=(?![=>])|\b(process|require|constructor|import|this|globalThis|fs)\b|(forEach|map|filter)\s*\((?!\s*(printjson|print|function|\(?[\w, ]*\)?\s*=>))/;
  if (
    isUnknown(code) ||
    indirect.test(bare) ||
    /\$(out|merge|function|where)\b|system\.(users|keys)/.test(code) ||
    /\/.*["'].*\//.test(code.replace(/"[\w/ .:-]*"/g, ""))
  ) {
    return { reason: "runs JavaScript that is not a plain read" };
  }
  const unknown = [...bare.matchAll(/(?<![\w$])([\w$]+)\s*\(/g)].find(([, name = ""]) => !MONGO_READS.test(name))?.[1];
  if (unknown !== undefined) return { reason: `calls ${brief(unknown)}(), which is not known to only read` };
  const commands = code.split(/(?:admin|run)Command\s*/).slice(1);
  return commands.every((rest) => MONGO_COMMANDS.test(rest))
    ? undefined
    : { reason: "runs a database command that is not known to only read" };
}
