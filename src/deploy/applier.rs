//! How the tool that deploys a target treats its objects: how it sends them, and what it recreates and prunes.

use super::{Target, TargetKind};
use crate::cluster::Method;
use crate::manifest::Object;
use crate::tools::helm::Charts;
use crate::yaml::Node;

#[derive(Clone, Debug, PartialEq)]
pub enum Applier {
    /// Plain `kubectl apply`, which is also what Skaffold runs.
    Kubectl,
    /// With the `spec` of the Kustomization.
    Flux(Node),
    ArgoCd {
        sync_policy: Node,
        /// Whether its objects are deleted with the Application.
        cascades: bool,
    },
    /// With the `spec` of the HelmRelease, if Flux runs it.
    Helm(Option<Node>),
}

/// What a tool does with one object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handling {
    pub method: Method,
    pub role: Role,
    /// What happens when the server refuses an update; none where that is up to the user.
    pub on_refusal: Option<&'static str>,
    /// Why it stays in the cluster when it leaves the target's output.
    pub unpruned: Option<&'static str>,
    /// Why it stays when the whole target is removed.
    pub orphaned: Option<&'static str>,
}

/// Each text says why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Applied,
    /// Deleted and created again by design.
    Hook,
    /// Deleted and created again whenever it is applied, though it is no hook.
    Recreated(&'static str),
    CreateOnly(&'static str),
    Ignored(&'static str),
}

const HELM_HOOK: &str = "helm.sh/hook";
const HOOK_STAYS: &str = "a hook is never pruned";

impl Target {
    pub fn applier(&self) -> Applier {
        let by_kind = || if self.kind == TargetKind::Helm { Applier::Helm(None) } else { Applier::Kubectl };
        self.spec.as_ref().and_then(|spec| spec.applier()).unwrap_or_else(by_kind)
    }
}

impl Applier {
    /// `charts` are those of the build that has the object.
    pub fn handling(&self, object: &Object, charts: &Charts) -> Handling {
        match self {
            Self::Kubectl => Handling::default(),
            Self::Flux(spec) => flux(spec, object),
            Self::ArgoCd { sync_policy, cascades } => argocd(sync_policy, *cascades, object),
            Self::Helm(spec) => helm(spec.as_ref(), object, charts),
        }
    }

    /// Whether nothing is applied until someone resumes it.
    pub fn is_suspended(&self) -> bool {
        matches!(self, Self::Flux(spec) | Self::Helm(Some(spec)) if flag(spec, &["suspend"]) == Some(true))
    }
}

fn flag(node: &Node, keys: &[&str]) -> Option<bool> {
    node.dig(keys)?.as_bool()
}

fn annotation<'a>(object: &'a Object, name: &str) -> Option<&'a str> {
    object.root().dig(&["metadata", "annotations", name])?.text()
}

fn words(list: Option<&str>) -> impl Iterator<Item = &str> {
    list.into_iter().flat_map(|list| list.split(',')).map(str::trim)
}

fn flux(spec: &Node, object: &Object) -> Handling {
    let says = |key: &str, value: &str| {
        let in_section = |section: &str| object.root().get("metadata")?.get(section)?.text_of(key);
        ["labels", "annotations"].into_iter().filter_map(in_section).any(|own| own.eq_ignore_ascii_case(value))
    };
    let is_ignored =
        says("kustomize.toolkit.fluxcd.io/reconcile", "disabled") || says("kustomize.toolkit.fluxcd.io/ssa", "ignore");
    let role = match is_ignored {
        true => Role::Ignored("it is marked for Flux to leave alone"),
        false if says("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent") => {
            Role::CreateOnly("it is marked for Flux to create only")
        }
        false => Role::Applied,
    };
    let is_forced = flag(spec, &["force"]) == Some(true) || says("kustomize.toolkit.fluxcd.io/force", "enabled");
    let exempt = (is_ignored || says("kustomize.toolkit.fluxcd.io/prune", "disabled"))
        .then_some("it is marked for Flux not to prune");
    // The field is required, so only the Kustomization that bootstrap makes lacks it here, and that one prunes.
    let no_pruning = (flag(spec, &["prune"]) == Some(false)).then_some("its Kustomization has `prune: false`");
    let by_policy = match spec.text_of("deletionPolicy") {
        _ if flag(spec, &["suspend"]) == Some(true) => Some("its Kustomization is suspended"),
        Some("Delete" | "WaitForTermination") => None,
        Some("Orphan") => Some("its Kustomization has `deletionPolicy: Orphan`"),
        _ => no_pruning,
    };
    Handling {
        method: Method::ServerSide,
        role,
        on_refusal: Some(match is_forced {
            true => "Flux deletes and recreates it unasked, since `force` is on",
            false => "Flux applies nothing more of this Kustomization until it is deleted, since `force` is off",
        }),
        unpruned: exempt.or(no_pruning),
        orphaned: exempt.or(by_policy),
    }
}

fn argocd(policy: &Node, cascades: bool, object: &Object) -> Handling {
    let own = || words(annotation(object, "argocd.argoproj.io/sync-options"));
    let shared = || policy.get("syncOptions").map_or(&[][..], Node::items).iter().filter_map(Node::text);
    let option = |name: &str| own().chain(shared()).find_map(|option| option.strip_prefix(name)?.strip_prefix('='));
    let method = match (option("Replace"), option("ServerSideApply")) {
        (Some("true"), _) => Method::Put,
        (_, Some("true")) => Method::ServerSide,
        _ => Method::ClientSide,
    };
    let is_forced = own().any(|option| option == "Force=true");
    let is_spared = matches!(object.kind(), "CustomResourceDefinition" | "Namespace");
    let role = match annotation(object, "argocd.argoproj.io/hook") {
        Some(hook) if words(Some(hook)).all(|event| event == "Skip") => Role::Ignored("Argo CD skips it"),
        Some(_) => Role::Hook,
        None if is_forced && method == Method::Put && !is_spared => {
            Role::Recreated("`Force=true` with `Replace=true` makes Argo CD delete and create it")
        }
        None => helm_hook(object).unwrap_or_default(),
    };
    let automated = policy.get("automated").filter(|it| !it.is_null() && flag(it, &["enabled"]) != Some(false));
    let unpruned = match automated {
        _ if role == Role::Hook => Some(HOOK_STAYS),
        _ if option("Prune") == Some("false") => Some("it has the sync option `Prune=false`"),
        Some(automated) if flag(automated, &["prune"]) != Some(true) => {
            Some("its Application syncs without `automated.prune`")
        }
        _ => None,
    };
    let orphaned = match cascades {
        false => Some("its Application has no `resources-finalizer.argocd.argoproj.io`"),
        true if option("Delete") == Some("false") => Some("it has the sync option `Delete=false`"),
        true => kept_by_helm(object),
    };
    let on_refusal = Some(match is_forced {
        true => "Argo CD deletes and recreates it unasked, since it has `Force=true`",
        false => "Argo CD's sync fails until it is deleted, or has the sync option `Force=true`",
    });
    Handling { method, role, on_refusal, unpruned, orphaned }
}

fn helm(release: Option<&Node>, object: &Object, charts: &Charts) -> Handling {
    let setting = |keys: &[&str]| release?.dig(keys)?.text();
    let method = match (setting(&["upgrade", "serverSideApply"]), setting(&["install", "serverSideApply"])) {
        (Some("disabled"), _) | (None | Some("auto"), Some("false")) => Method::ClientPatch,
        _ => Method::ServerSide,
    };
    let is_from_crds = charts.holding(object.span()).is_some_and(|chart| chart.is_from_crds(object.span()));
    let role = match is_from_crds && setting(&["upgrade", "crds"]) != Some("CreateReplace") {
        true => Role::CreateOnly("Helm does not upgrade what is in `crds/`"),
        false => helm_hook(object).unwrap_or_default(),
    };
    let unpruned = (is_from_crds.then_some("Helm never deletes what is in `crds/`"))
        .or(annotation(object, HELM_HOOK).map(|_| HOOK_STAYS))
        .or(kept_by_helm(object));
    let is_suspended = setting(&["suspend"]) == Some("true");
    Handling {
        method,
        role,
        on_refusal: Some("Helm's upgrade fails until it is deleted, even if it is forced"),
        unpruned,
        orphaned: unpruned.or(is_suspended.then_some("its HelmRelease is suspended")),
    }
}

fn helm_hook(object: &Object) -> Option<Role> {
    let is_test = words(Some(annotation(object, HELM_HOOK)?)).all(|event| event.starts_with("test"));
    Some(if is_test { Role::Ignored("it is a test, which only `helm test` runs") } else { Role::Hook })
}

fn kept_by_helm(object: &Object) -> Option<&'static str> {
    (annotation(object, "helm.sh/resource-policy") == Some("keep")).then_some("it has `helm.sh/resource-policy: keep`")
}
