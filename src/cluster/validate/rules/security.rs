//! Security contexts, host namespaces and what an operating system rules out.

use super::pod_context::Pod;
use crate::cluster::validate::field::Field;
use crate::cluster::validate::formats::is_like;
use crate::manifest::syntax::{DESCENDING_PATH, SUBDOMAIN, Syntax, TRIMMED};

const SYSCTL_NAME: Syntax = Syntax {
    description: "a sysctl name such as `net.core.somaxconn`",
    test: |text| {
        text.len() <= 253 && is_like("^([a-z0-9]([-_a-z0-9]*[a-z0-9])?([./]|$))+$", text) && !text.ends_with(['.', '/'])
    },
};

const LINUX_ONLY: [&str; 16] = [
    "allowPrivilegeEscalation",
    "appArmorProfile",
    "capabilities",
    "fsGroup",
    "fsGroupChangePolicy",
    "privileged",
    "procMount",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsUser",
    "seLinuxChangePolicy",
    "seLinuxOptions",
    "seccompProfile",
    "supplementalGroups",
    "supplementalGroupsPolicy",
    "sysctls",
];

pub fn pod(pod: Pod<'_>) {
    let spec = pod.spec;
    let is_on = |key| spec.find(key).filter(|switch| switch.is_true());
    if let Some(shared) = is_on("shareProcessNamespace") {
        shared.forbidden_if(is_on("hostPID").is_some(), "together with `hostPID`");
    }
    if spec.get("hostUsers").bool() == Some(false) {
        let hosted = ["hostNetwork", "hostPID", "hostIPC"].into_iter().filter_map(is_on);
        let devices = pod.containers().map(|container| container.get("volumeDevices"));
        for field in hosted.chain(devices) {
            field.forbidden_if(true, "when `hostUsers` is false");
        }
    }
    if spec.get("os").get("name").one_of(&["linux", "windows"]).str() == "windows" {
        let linux_only = spec
            .each(&["hostUsers", "shareProcessNamespace", "resources"])
            .chain(is_on("hostPID"))
            .chain(is_on("hostIPC"));
        for field in linux_only {
            field.forbidden_if(true, "in a Windows pod");
        }
    }
    host_processes(pod);
    let Some(context) = spec.find("securityContext") else { return };
    shared(context, pod);
    context.get("supplementalGroups").items().for_each(id);
    context.get("seLinuxChangePolicy").not_empty().one_of(&["Recursive", "MountOption"]);
    for sysctl in context.get("sysctls").unique("name").items() {
        let name = sysctl.get("name").is(&SYSCTL_NAME);
        let is_under =
            |prefixes: &[&str]| prefixes.iter().any(|prefix| name.str().replace('/', ".").starts_with(prefix));
        name.fail_if(is_on("hostNetwork").is_some() && is_under(&["net."]), "cannot be set when `hostNetwork` is on");
        let is_ipc = is_under(&["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."]);
        name.fail_if(is_on("hostIPC").is_some() && is_ipc, "cannot be set when `hostIPC` is on");
    }
}

pub fn container(context: Field<'_>, pod: Pod<'_>) {
    shared(context, pod);
    let escalation = context.get("allowPrivilegeEscalation");
    if escalation.bool() == Some(false) {
        escalation.fail_if(context.get("privileged").is_true(), "cannot be false in a privileged container");
        escalation.fail_if(
            context.get("capabilities").get("add").contains("CAP_SYS_ADMIN"),
            "cannot be false with `CAP_SYS_ADMIN`",
        );
    }
    let mount = context.get("procMount");
    let has_own_users = pod.spec.get("hostUsers").bool() == Some(false);
    mount.fail_if(mount.str() == "Unmasked" && !has_own_users, "can be `Unmasked` only when `hostUsers` is false");
}

/// What the contexts of pods and of containers have in common.
fn shared(context: Field<'_>, pod: Pod<'_>) {
    context.each(&["runAsUser", "runAsGroup", "fsGroup"]).for_each(id);
    if let Some(profile) = context.find("seccompProfile") {
        let (is_local, path) = (profile.get("type").str() == "Localhost", profile.get("localhostProfile"));
        path.is(&DESCENDING_PATH).required_if(is_local && !path.is_set(), "when `type` is `Localhost`");
        path.fail_if(!is_local && path.is_set(), "is allowed only when `type` is `Localhost`");
    }
    if let Some(profile) = context.find("appArmorProfile") {
        let is_local = profile.get("type").str() == "Localhost";
        profile.get("localhostProfile").exactly_if(is_local, "when `type` is `Localhost`").not_empty().is(&TRIMMED);
    }
    let windows = context.get("windowsOptions");
    windows
        .each(&["runAsUserName", "gmsaCredentialSpec", "gmsaCredentialSpecName"])
        .for_each(|text| _ = text.not_empty());
    windows.get("gmsaCredentialSpecName").is(&SUBDOMAIN);
    match pod.spec.get("os").get("name").str() {
        "linux" => _ = windows.forbidden_if(true, "in a Linux pod"),
        "windows" => context.each(&LINUX_ONLY).for_each(|field| _ = field.forbidden_if(true, "in a Windows pod")),
        _ => {}
    }
}

fn id(id: Field<'_>) {
    id.within(0..=i32::MAX.into());
}

fn host_processes(pod: Pod<'_>) {
    let setting =
        |holder: Field<'_>| holder.written?.dig(&["securityContext", "windowsOptions", "hostProcess"])?.as_bool();
    let is_host_process = |container: Field<'_>| setting(container).or(setting(pod.spec)) == Some(true);
    for container in
        pod.containers().filter(|&container| setting(container).zip(setting(pod.spec)).is_some_and(|(a, b)| a != b))
    {
        container.get("securityContext").get("windowsOptions").get("hostProcess").must(false, "agree with the pod's");
    }
    if pod.containers().any(is_host_process) {
        pod.spec.fail_if(!pod.containers().all(is_host_process), "must have only host-process containers, or none");
        let network = pod.spec.get("hostNetwork");
        network.must(network.is_true(), "be on for host-process containers");
    }
}

/// The annotations that came before `appArmorProfile` and `seccompProfile`.
pub fn annotation(key: &str, value: Field<'_>, pod: Pod<'_>) {
    let is_among = |known: &[&str]| known.contains(&value.str()) || value.str().starts_with("localhost/");
    if let Some(name) = key.strip_prefix("container.apparmor.security.beta.kubernetes.io/") {
        value.lacks_if(
            !pod.containers().any(|container| container.get("name").str() == name),
            "names no container of the pod",
        );
        value.must(
            is_among(&["", "runtime/default", "unconfined"]),
            "be `runtime/default`, `unconfined` or `localhost/NAME`",
        );
        let declared = pod
            .spec
            .get("containers")
            .item_named(name)
            .map(|it| it.get("securityContext").get("appArmorProfile").get("type"));
        if let Some(declared) = declared.filter(|declared| declared.is_given()) {
            let agrees = value.str().replace('/', "").starts_with(&declared.str().to_lowercase());
            declared.must(agrees, "agree with the pod's AppArmor annotation");
        }
    } else if key == "seccomp.security.alpha.kubernetes.io/pod"
        || key.starts_with("container.seccomp.security.alpha.kubernetes.io/")
    {
        let is_known = is_among(&["runtime/default", "docker/default", "unconfined"]);
        value.must(is_known, "be `runtime/default`, `unconfined` or `localhost/PATH`");
    }
}
