// Less common programs, each with the exact forms in which it only reads. Any other form is high.
import { are, harmless, safe } from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";

/** In a form, `_` is one plain word that is not a flag. */
function readsOnlyAs(forms: string): () => Rule {
  return () => {
    const isKnown = are(
      new RegExp(`^(${forms.replace(/(?<![a-z])_/g, "[\\w/.@\\ufdd7\\ufdd8][\\w/.@:,=\\ufdd7\\ufdd8-]*")})$`),
    );

    return (call) => {
      if (isKnown(call, call.args))
        safe(
          call,
          call.args.filter((word) => !word.startsWith("/dev/")),
        );
      else call.note("high", `is not one of the ways in which ${call.name} is known to only read`);
    };
  };
}

export const uncommon: Family = {
  "smem lsinitramfs lsinitrd systemd-delta systemd-escape systemd-path uuidgen smbstatus lsfd lsirq lsgpu lsdev prtstat pslog mountstats ifdata netstat-nat biosdecode virt-what fincore isosize c++filt pwgen":
    () => safe,

  // Boot, kernel and hardware
  "cloud-init": readsOnlyAs("status( --long| --wait)*|analyze (show|blame)"),
  "efibootmgr bootctl": readsOnlyAs("|-v|status|list"),
  mokutil: readsOnlyAs("--sb-state|--list-enrolled"),
  "dkms kdump-config kdumpctl canonical-livepatch pro ua subscription-manager": readsOnlyAs(
    "status|show|security-status|list",
  ),
  grubby: readsOnlyAs("--default-kernel|--info[= ]_"),
  ldconfig: readsOnlyAs("-p|--print-cache"),
  busctl: readsOnlyAs("|list|(tree|status|introspect)( _)*"),
  "systemd-inhibit": readsOnlyAs("--list"),
  "rocm-smi amd-smi": readsOnlyAs("|-a|list|static|metric|--show\\w+( --show\\w+)*"),
  dcgmi: readsOnlyAs("discovery -l"),
  "ras-mc-ctl edac-util mcelog": readsOnlyAs("--(summary|errors|status|client|error-count)|-v"),
  "ibstat ibstatus ibv_devinfo inxi": readsOnlyAs("|-[vFb]"),
  semanage: readsOnlyAs("_ -l"),
  semodule: readsOnlyAs("-l"),
  zramctl: readsOnlyAs(""),

  // Storage and clusters
  debugfs: readsOnlyAs("-R stats _"),
  iscsiadm: readsOnlyAs("-m (session|node|iface)( -P ?\\d)?"),
  gluster: readsOnlyAs("(volume|peer|pool) (status|info|list)( _)*|volume heal _ info"),
  "drbdadm pcs crm pvecm": readsOnlyAs("((cluster|resource|quorum) )?status( _| --full)*"),
  crm_mon: readsOnlyAs("-1[rfnA]*( -[rfnA]+)?"),
  "corosync-quorumtool corosync-cfgtool": readsOnlyAs("-s"),
  "qm pct": readsOnlyAs("list|status _"),
  "rbd rados": readsOnlyAs("(ls|df|du|lspools|info|status|showmapped)( _| -p _)*"),
  "qemu-img": readsOnlyAs("info( -U)? _"),
  snapper: readsOnlyAs("list|list-configs"),
  hdfs: readsOnlyAs("dfsadmin -report|dfs -(ls|du|df|count)( -[hsR])*( _)*"),
  "sinfo squeue sacct": () => harmless,

  // Network services
  iw: readsOnlyAs("dev|list|dev _ (link|info|station dump)"),
  iwconfig: readsOnlyAs("|_"),
  rpcinfo: readsOnlyAs("|-[ps]"),
  "lldpctl lldpcli": readsOnlyAs("|show neighbors"),
  vnstat: readsOnlyAs("(-[hdmt5]|-i _)?( -[hdmt5]| -i _)*"),
  "ipsec swanctl": readsOnlyAs("status(all)?|--list-(sas|conns)"),
  "birdc vtysh": readsOnlyAs("(-c )?show (ip |ipv6 )?(bgp|route|ospf|protocols|status|interface)( _)*"),
  "rndc unbound-control pdns_control": readsOnlyAs("status|stats_noreset|zonestatus _"),
  "exim exim4": readsOnlyAs("-bpc?|-bV"),
  doveadm: readsOnlyAs("who"),
  varnishadm: readsOnlyAs("status|ping|(backend|vcl|ban|storage)\\.list|param\\.show( _)?"),
  grpcurl: readsOnlyAs("(-plaintext |-insecure )?(localhost|127\\.0\\.0\\.1|[a-z][\\w-]*):\\d+ (list|describe)( _)?"),
  "php-fpm": readsOnlyAs("-tt?|-v|-m"),
  a2query: () => harmless,
  klist: readsOnlyAs("|-[ef]"),
  realm: readsOnlyAs("list"),
  "zkServer.sh": readsOnlyAs("status"),
  "lnav multitail": readsOnlyAs("(-n )?_( _)*"),

  // Software
  "apt-key": readsOnlyAs("list|finger(print)?"),
  "apt-file": readsOnlyAs("(search|list|show) _"),
  "composer bundle cargo poetry uv": readsOnlyAs("-V|(show|list|outdated|tree|pip list|pip freeze)( _)?"),
  "asdf nvm pyenv rbenv rustup": readsOnlyAs("list|ls|versions?|current|show"),
  "goaccess packer vagrant puppet chef-client prometheus node_exporter redis-server postgres mysqld mongod containerd runc kubelet dockerd etcd envoy":
    readsOnlyAs("--version"),
};
