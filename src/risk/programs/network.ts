// Interfaces, routes, firewalls, DNS and TLS.
import { classifyHost } from "../network.ts";
import {
  all,
  any,
  are,
  contacts,
  endless,
  harmless,
  has,
  high,
  moreThan,
  probes,
  reads,
  runs,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { isLiteral, isUnknown, WORDS } from "../value.ts";

/** ip and tc accept any shortening of a verb, and `s` is `set` for a link. */
const SHOWS = /^(sh|sho|show|l|ls|li|lis|list|lst|get|g|help|identify|pids)$/;

const ip: Rule = (call, [object = "", verb = "show", ...rest]) => {
  if (/^net(ns?)?$|^vrf$/.test(object) && /^e(xec?)?$/.test(verb))
    call.wrap(call.args.slice(call.args.indexOf(verb) + 2));
  else if (/^mon/.test(object)) call.neverEnds();
  else if (/^x/.test(object)) call.reveals("shows or changes IPsec's keys");
  else if (
    !isLiteral(object) ||
    !(SHOWS.test(verb) || (verb === "s" && /^(a|addr|address|r|ro|route)$/.test(object)))
  ) {
    high("changes the network ({})")(call, [object, verb, ...rest]);
  }
};

const lookup: Rule = (call, words) => {
  const names = words.filter((word) => word[0] !== "+").map((word) => word.replace(/^@/, ""));
  contacts("dns")(
    call,
    names.filter((name) => name.includes(".") && !(call.has("-x") && /^[\d.]+$/.test(name))),
  );
  if (
    names.some(isUnknown) &&
    words.some(
      (word, index) =>
        (word[0] === "@" || (index > 0 && call.name !== "dig")) && classifyHost(word.replace(/^@/, "")) === "public",
    )
  ) {
    call.note("high", "sends a name that is known only when it runs to a public server");
  }
};

const changesFirewall = high("changes the firewall");

const connectsTo: Rule = (call, [host = "", port = ""]) => {
  contacts("tcp")(call, [/^\d+$/.test(port) ? `${host}:${port}` : host]);
};

const netcat: Rule = (call, operands) => {
  connectsTo(call, operands);
  const isProbe =
    call.isOn("-z") ||
    /^\n?$/.test(call.stdin ?? "") ||
    /^(ruok|mntr|srvr|stats?|PING|INFO|version)\s*$/.test(call.stdin ?? "");
  if (!isProbe) high("sends its input to {}")(call, operands);
};

function openssl(): Spec {
  const files = {
    "-out= -keyout= -sess_out= -keylogfile= -msgfile= -writerand=": writes,
    "-engine= -provider= -provider-path= -config=": high("loads code or settings from {}"),
  };
  const sendsInput: Rule = (call) => {
    if (!/^(Q|QUIT|q|quit)?\s*$/.test(call.stdin ?? "")) call.note("high", "sends its input to the server");
  };
  return {
    style: "single",
    verbs: {
      "version ciphers list errstr help": harmless,
      "x509 crl verify crl2pkcs7 pkcs7 dgst sha1 sha256 sha512 md5 rand": {
        options: "-in= -CAfile= -untrusted= -key= -signkey= -CAkey=",
        flags: { ...files, "-CAcreateserial": high("signs a certificate") },
        does: harmless,
      },
      req: {
        options: "-in=",
        flags: { ...files, "-new -newkey= -x509": high("makes a key or a request") },
        does: harmless,
      },
      s_client: {
        options: "-servername= -CAfile= -cert= -key= -starttls= -alpn=",
        flags: { ...files, "-connect= -host= -proxy=": contacts("tls"), "-early_data=": high("sends {}") },
        does: all(sendsInput, contacts("tls")),
      },
      "rsa ec pkey": {
        options: "-in=",
        flags: files,
        does: when(
          (call) => call.has("-noout", "-pubout", "-pubin") && !call.has("-text"),
          harmless,
          secret("prints a private key"),
        ),
      },
      "pkcs12 pkcs8 genrsa genpkey ecparam": secret("prints or writes a private key"),
      "base64 enc asn1parse": { flags: { ...files, "-in=": reads }, does: harmless },
    },
  };
}

export const network: Family = {
  "ip bridge tc": () => ({
    style: "single",
    options:
      "-4 -6 -s -d -o -c -j -p -r -h -t -a -g -br -brief -stats -statistics -details -oneline -color -json -pretty -human -n= -netns= -f= -family=",
    stopAt: 1,
    guarded: false,
    does: ip,
  }),
  ifconfig: () =>
    when(
      (_, words) => words.length > 1 || words.some((word) => word.includes(WORDS)),
      high("changes the interface {}"),
      when((call) => call.given.every(({ name }) => /^-[asv]$/.test(name)), harmless, high("changes an interface")),
    ),
  route: () => when(moreThan(0), high("changes the routes"), harmless),
  arp: () => ({
    options: "-i=",
    flags: { "-d -s -f --delete --set --file": high("changes the ARP table") },
    does: harmless,
  }),
  ss: () => ({
    options: "-f= -A= -N=",
    flags: {
      "-K --kill": high("closes the connections that match"),
      "-D= --diag=": writes,
      "-F= --filter=": reads,
      "-E --events": endless,
    },
    does: harmless,
  }),
  "netstat nstat ipcalc lnstat": () => when(has("-c --continuous"), endless, harmless),
  ethtool: () => ({
    options:
      "-S -i -k -g -c -a -l -m -T -P -x -n -I --statistics --driver --show-features --show-ring --show-coalesce --show-channels --json",
    closed: true,
    does: harmless,
  }),
  conntrack: () => ({
    options: "-L -S -C -G -n -p= -s= -d= -o= -f= --dump --stats --count --dport= --sport= --state= --src= --dst=",
    flags: { "-E --event": endless },
    closed: true,
    does: harmless,
  }),
  nmcli: () => ({
    options: "-t -p -f= -g= -m= --terse --fields= --active",
    flags: { "-s --show-secrets": secret("prints the networks' passwords") },
    does: when(
      are(
        /^(|g\w*( status)?|(c|con\w*|d|dev\w*)( (show|status)( .*)?| wifi( list)?)?|networking( connectivity)?|radio)$/,
      ),
      harmless,
      high("changes the network ({})"),
    ),
  }),
  "resolvectl systemd-resolve": () => ({
    options: "--no-pager --status --statistics",
    does: when((call) => call.given.every(({ flag }) => flag), harmless, high("changes the resolver")),
    verbs: {
      "status statistics": harmless,
      query: lookup,
      "dns domain": when(moreThan(1), high("changes the resolver"), harmless),
    },
  }),
  "brctl ovs-vsctl netplan tailscale": () => ({
    verbs: {
      "show showmacs list-br list-ports get status netcheck ip version": when(
        any(/^(del|add|set)/),
        high("changes the network"),
        harmless,
      ),
    },
  }),
  wg: () =>
    when(
      (_, words) =>
        /^(show( [\w-]+)?( (endpoints|peers|transfer|latest-handshakes|allowed-ips))?)?$/.test(words.join(" ")),
      harmless,
      secret("shows or changes WireGuard's keys"),
    ),
  ipvsadm: () => ({ options: "-L -l -n -c --list --numeric --stats --rate", closed: true, does: harmless }),
  "iptables ip6tables ebtables arptables": () => ({
    options:
      "-t= -n -v -x -w -4 -6 -L -S --table= --numeric --verbose --exact --wait --line-numbers --list --list-rules -C= --check= -p= -s= -d= -j= -m= -i= -o= --dport= --sport=",
    flags: {
      "-F --flush -X": high("removes firewall rules, which can cut off or expose the machine"),
      "-A= -I= -D= -R= -P= -N= -Z": changesFirewall,
    },
    closed: true,
    does: harmless,
  }),
  "iptables-save ip6tables-save": () => ({
    options: "-t= -c",
    flags: { "-f= --file=": writes },
    closed: true,
    does: harmless,
  }),
  "iptables-restore ip6tables-restore": () => changesFirewall,
  nft: () => ({
    options: "-a -n -j -s -t -y --handle --json --numeric",
    flags: { "-f= --file=": when(has("-c --check"), probes, changesFirewall), "-c --check": harmless },
    closed: true,
    does: when(are(/^(list [^;\n\ufdd0-\ufdd4]*|)$/), harmless, changesFirewall),
  }),
  ipset: () => ({
    flags: { "-f -file": changesFirewall },
    does: when((call) => /^(list|test|-L)$/.test(call.args[0] ?? ""), harmless, changesFirewall),
  }),
  ufw: () => when(are(/^(status( \w+)?|show \S+|app (list|info .*)|version)$/), harmless, changesFirewall),
  "firewall-cmd": () =>
    when(
      (call) =>
        call.args.every(
          (word) =>
            /^--(state|permanent|zone=[\w-]+|(list|get|query|info)-[\w=/.-]+)$/.test(word) || /^[a-z]+$/.test(word),
        ),
      harmless,
      changesFirewall,
    ),
  "ping ping6 fping arping": () => ({
    options: "-c= -w= -W= -i= -s= -t= -I= -M=",
    flags: { "-f -l= -U -A": high("floods the network, or announces an address"), "-p=": high("sends the bytes {}") },
    guarded: false,
    does: all(contacts("icmp"), when(has("-c -w"), harmless, endless)),
  }),
  "traceroute traceroute6 tracepath tcptraceroute whois ssh-keyscan": () => ({
    options: "-p= -m= -w= -q= -t= -i= -T?",
    flags: { "-f=": reads },
    does: contacts("tcp"),
  }),
  mtr: () => ({
    options: "-c= -P= -i= --report-cycles= --port=",
    flags: { "-F= --filename=": reads },
    does: all(contacts("icmp"), when(has("-r -w -j --report --report-wide --json"), harmless, endless)),
  }),
  "dig host nslookup drill delv kdig": () => ({
    style: "single",
    options: "-t= -p= -c= -type= -W=",
    flags: { "-f=": all(high("sends the lines of {} to a name server"), reads), "-q=": lookup },
    guarded: false,
    does: lookup,
  }),
  "nc ncat netcat telnet": () => ({
    options: "-z -v -n -u -4 -6 -N -w= -q= -i= -G= --wait=",
    flags: { "-e= -c= --exec= --sh-exec=": runs, "-l --listen": high("listens for connections") },
    closed: true,
    guarded: false,
    does: netcat,
  }),
  "nmap masscan hping3 iperf iperf3 ab wrk hey": () => high("scans or loads other machines"),
  tcpdump: () => ({
    options:
      "-i= -c= -s= -r= -G= -C= -W= -B= -Q= -n -v -q -e -t -l -p -S -D -U -K -N -O -L -# -y= --immediate-mode --number --count --interface= --list-interfaces",
    flags: {
      "-w=": all(high("records traffic, which may hold credentials, in {}"), writes),
      "-z=": runs,
      "-A -X -x": secret("prints the content of traffic, which may hold credentials"),
    },
    closed: true,
    does: when(has("-c -r -D --list-interfaces"), harmless, endless),
  }),
  openssl,
  gpg: () => ({
    options: "--with-colons --keyid-format=",
    instead: { "-k --list-keys --fingerprint --verify --show-keys": probes },
    closed: true,
    does: secret("decrypts, or exports or changes keys"),
  }),
  "mail mailx sendmail mutt": () => high("sends mail"),
};
