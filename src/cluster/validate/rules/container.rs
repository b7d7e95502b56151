//! One container: its ports, mounts, probes and hooks.

use super::pod_context::Pod;
use super::{env, resources, security};
use crate::cluster::validate::faults::{FaultKind, Problem};
use crate::cluster::validate::field::{Field, distinct_texts};
use crate::manifest::syntax::{DESCENDING_PATH, DNS_LABEL, NO_BACKSTEPS, PORT_NAME, Syntax, is_made_of};
use crate::schema::Gate;
use crate::source::nearest;

const HEADER_NAME: Syntax =
    Syntax { description: "an HTTP header name (letters, digits and `-`)", test: |text| is_made_of(text, b"-") };

const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Main,
    Init,
    /// An init container that keeps running.
    Sidecar,
}

pub fn check(container: Field<'_>, role: Role, pod: Pod<'_>) {
    container.get("name").is(&DNS_LABEL);
    container.get("image").required();
    ports(container.get("ports"), pod);
    env::container(container, pod);
    resources::container(container, pod);
    if let Some(context) = container.find("securityContext") {
        security::container(context, pod);
    }
    mounts(container, pod);
    devices(container, pod);
    resize_policy(container.get("resizePolicy"), role, pod);
    if container.has_gate(Gate::CONTAINER_RESTART_RULES) {
        restart_rules(container, role);
    }
    if role == Role::Init {
        let extras = container.each(&PROBES).chain(container.find("lifecycle"));
        return extras
            .for_each(|extra| _ = extra.forbidden_if(true, "on an init container without `restartPolicy: Always`"));
    }
    PROBES.iter().filter_map(|&key| Some((key, container.find(key)?))).for_each(|(key, field)| probe(field, key));
    for hook in container.get("lifecycle").each(&["postStart", "preStop"]) {
        handler(hook.exactly_one(&["exec", "httpGet", "tcpSocket", "sleep"]));
        let (seconds, grace) = (hook.get("sleep").get("seconds"), pod.grace_period());
        let fits = seconds.int().is_none_or(|seconds| (0..=grace).contains(&seconds));
        seconds.must(fits, format_args!("be from 0 to the pod's `terminationGracePeriodSeconds`, {grace}"));
    }
}

fn ports(ports: Field<'_>, pod: Pod<'_>) {
    for port in ports.unique("name").items() {
        port.get("name").is(&PORT_NAME);
        let inner = port.get("containerPort").port();
        let outer = port.get("hostPort").nonzero().port();
        if outer.is_set() && pod.spec.get("hostNetwork").is_true() {
            outer.must(outer.int() == inner.int(), "equal `containerPort` when `hostNetwork` is on");
        }
    }
}

fn mounts(container: Field<'_>, pod: Pod<'_>) {
    for mount in container.get("volumeMounts").unique("mountPath").items() {
        names_a_volume(mount.get("name"), pod);
        mount.at_most_one(&["subPath", "subPathExpr"]);
        for path in mount.each(&["subPath", "subPathExpr"]) {
            path.is(&DESCENDING_PATH);
        }
        let propagation = mount.get("mountPropagation");
        if propagation.str() == "Bidirectional" {
            let is_privileged = container.get("securityContext").get("privileged").is_true();
            propagation.fail_if(!is_privileged, "can be `Bidirectional` only in a privileged container");
        }
        if let Some(recursive) = mount.find("recursiveReadOnly") {
            let is_on = recursive.not_empty().one_of(&["Disabled", "IfPossible", "Enabled"]).str() != "Disabled";
            recursive.forbidden_if(is_on && !mount.get("readOnly").is_true(), "without `readOnly: true`");
            recursive.forbidden_if(is_on && propagation.str_or("None") != "None", "with `mountPropagation`");
        }
    }
}

fn names_a_volume(name: Field<'_>, pod: Pod<'_>) {
    if !name.is_given() || pod.volume(name.str()).is_some() || pod.has_claim_template(name.str()) {
        return;
    }
    let mut fault = name.fault(FaultKind::Missing, Problem::Must("be the name of one of the pod's `volumes`".into()));
    let volumes = pod.spec.get("volumes").items().map(|volume| volume.get("name").str());
    fault.help = nearest(name.str(), volumes).map(|meant| format!("did you mean `{meant}`?"));
    name.log.add(fault);
}

fn devices(container: Field<'_>, pod: Pod<'_>) {
    let Some(devices) = container.find("volumeDevices") else { return };
    let mounts = container.get("volumeMounts");
    for device in devices.unique("name").items() {
        let name = device.get("name");
        names_a_volume(name, pod);
        let is_claim = |volume: Field<'_>| volume.has("persistentVolumeClaim") || volume.has("ephemeral");
        name.must(pod.volume(name.str()).is_none_or(is_claim), "name a volume that is a claim");
        name.fail_if(mounts.item_named(name.str()).is_some(), "is in `volumeMounts` too");
        device.get("devicePath").is(&NO_BACKSTEPS);
    }
    let mount_paths = mounts.items().map(|mount| mount.get("mountPath"));
    distinct_texts(mount_paths.chain(devices.items().map(|device| device.get("devicePath"))));
}

fn resize_policy(policies: Field<'_>, role: Role, pod: Pod<'_>) {
    for policy in policies.unique("resourceName").items() {
        policy.get("resourceName").one_of(&["cpu", "memory"]);
        let restart = policy.get("restartPolicy").one_of(&["NotRequired", "RestartContainer"]);
        let cannot_restart = role == Role::Init || pod.spec.get("restartPolicy").str() == "Never";
        restart.must(
            !cannot_restart || restart.str() == "NotRequired",
            "be `NotRequired` for a container that never restarts",
        );
    }
}

fn restart_rules(container: Field<'_>, role: Role) {
    let policy = container.get("restartPolicy").not_empty().one_of(&["Always", "Never", "OnFailure"]);
    let rules = container.get("restartPolicyRules").at_most_items(20);
    policy.required_if(role == Role::Main && rules.is_given(), "with `restartPolicyRules`");
    let can_restart_all = container.has_gate(Gate::RESTART_ALL_CONTAINERS);
    rules.forbidden_if(role == Role::Sidecar && !can_restart_all, "on an init container with `restartPolicy: Always`");
    let actions: &[&str] = if can_restart_all { &["Restart", "RestartAllContainers"] } else { &["Restart"] };
    for rule in rules.items() {
        rule.get("action").one_of(actions);
        let codes = rule.get("exitCodes").required();
        codes.get("operator").one_of(&["In", "NotIn"]);
        codes.get("values").at_most_items(255);
    }
}

fn probe(probe: Field<'_>, key: &str) {
    handler(probe.exactly_one(&["exec", "httpGet", "tcpSocket", "grpc"]));
    let counts = ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"];
    for count in probe.each(&counts) {
        count.at_least(0);
    }
    let is_readiness = key == "readinessProbe";
    probe.get("terminationGracePeriodSeconds").at_least(1).forbidden_if(is_readiness, "in a readiness probe");
    let successes = probe.get("successThreshold").nonzero();
    successes.must(is_readiness || successes.int().is_none_or(|count| count == 1), "be 1 except in a readiness probe");
}

fn handler(handler: Field<'_>) {
    if let Some(exec) = handler.find("exec") {
        exec.get("command").required();
    }
    for action in handler.each(&["httpGet", "tcpSocket", "grpc"]) {
        action.get("port").port();
    }
    for header in handler.get("httpGet").get("httpHeaders").items() {
        header.get("name").is(&HEADER_NAME);
    }
}
