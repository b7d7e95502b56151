//! Jobs.

use super::pod;
use super::pod_context::Pod;
use super::workload;
use crate::cluster::validate::faults::{FaultKind, Problem};
use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{DNS_LABEL, DOMAIN_PREFIXED, QUALIFIED_NAME};

const MOST_INDEXES: i64 = 100_000;
const UID_LABELS: [&str; 2] = ["controller-uid", "batch.kubernetes.io/controller-uid"];
const NAME_LABELS: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];

pub fn job(root: Field<'_>) {
    let (name, job) = (root.get("metadata").get("name"), root.get("spec"));
    spec(job);
    if job.get("manualSelector").is_true() {
        job.get("selector").required_if(true, "with `manualSelector`");
        workload::selects_template(job);
    } else {
        name.must(name.str().len() <= 63, "have at most 63 characters, since it becomes a label of the pods");
        generated_selector(job, name.str());
    }
    if is_indexed(job) {
        let completions =
            job.get("completions").required_if(job.has("parallelism"), "in an `Indexed` Job with `parallelism`");
        let last_index = completions.int().unwrap_or(1).saturating_sub(1);
        let is_hostname =
            !name.is_given() || last_index < 0 || (DNS_LABEL.test)(&format!("{}-{last_index}", name.str()));
        name.must(is_hostname, "be a DNS label with the last index added, since that is a pod's host name");
    }
}

/// The server labels the pods with the new Job's uid and name, and a selector must agree with just that.
fn generated_selector(job: Field<'_>, name: &str) {
    let labels = job.get("template").get("metadata").get("labels");
    let selector = job.get("selector");
    let is_foreign =
        |key: &str, value: Field<'_>| UID_LABELS.contains(&key) || (NAME_LABELS.contains(&key) && value.str() != name);
    let mut selected = selector.get("matchLabels").entries();
    let selects_more = selected.any(|(key, value)| !NAME_LABELS.contains(&key) || value.str() != name)
        || selector.get("matchExpressions").items().any(|it| matches!(it.get("operator").str(), "In" | "Exists"));
    let stale_label = labels.entries().find(|&(key, value)| is_foreign(key, value)).map(|(_, value)| value);
    if let Some(field) = Some(selector).filter(|_| selects_more).or(stale_label) {
        let fault = field.fault(FaultKind::Invalid, Problem::Text("is for the server to set in a new Job".into()));
        field
            .log
            .add(fault.with_help(
                "remove it, with the `controller-uid` and `job-name` labels, or set `manualSelector: true`",
            ));
    }
}

fn is_indexed(job: Field<'_>) -> bool {
    job.get("completionMode").str() == "Indexed"
}

pub fn spec(job: Field<'_>) {
    pod::template(job.get("template"));
    let counts = ["parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"];
    job.each(&counts)
        .chain(job.each(&["backoffLimitPerIndex", "maxFailedIndexes"]))
        .for_each(|count| _ = count.at_least(0));
    job.get("managedBy").not_empty().at_most_bytes(63).is(&DOMAIN_PREFIXED);
    let restart = job.get("template").get("spec").get("restartPolicy");
    restart.required_if(true, "in a Job: `OnFailure` or `Never`").one_of(&["OnFailure", "Never"]);
    if let Some(policy) = job.find("podFailurePolicy") {
        restart.must(restart.str() == "Never", "be `Never` when the Job has a `podFailurePolicy`");
        job.get("podReplacementPolicy").one_of(&["Failed"]);
        policy.get("rules").at_most_items(20).items().for_each(|rule| failure_rule(rule, job));
    }
    indexes(job);
    for rule in job.get("successPolicy").get("rules").at_most_items(20).items() {
        success_rule(rule, job.get("completions").int().unwrap_or(1));
    }
}

fn indexes(job: Field<'_>) {
    let indexed_only = job.each(&["backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"]);
    for field in indexed_only {
        field.forbidden_if(!is_indexed(job), "unless `completionMode` is `Indexed`");
    }
    if is_indexed(job) {
        job.get("parallelism").within(0..=MOST_INDEXES);
        let failed =
            job.get("maxFailedIndexes").within(0..=job.get("completions").int().unwrap_or(1).min(MOST_INDEXES));
        job.get("backoffLimitPerIndex").required_if(failed.is_set(), "with `maxFailedIndexes`");
        let is_huge = job.get("completions").int() > Some(MOST_INDEXES) && job.has("backoffLimitPerIndex");
        failed.required_if(is_huge, format_args!("with more than {MOST_INDEXES} completions"));
    }
}

fn failure_rule(rule: Field<'_>, job: Field<'_>) {
    let action = rule.exactly_one(&["onExitCodes", "onPodConditions"]).get("action");
    action.fail_if(
        action.str() == "FailIndex" && !job.has("backoffLimitPerIndex"),
        "can be `FailIndex` only with `backoffLimitPerIndex`",
    );
    for condition in rule.get("onPodConditions").at_most_items(20).items() {
        condition.get("type").is(&QUALIFIED_NAME);
        condition.get("status").one_of(&["True", "False", "Unknown"]);
    }
    let Some(exit) = rule.find("onExitCodes") else { return };
    if let Some(name) = exit.find("containerName") {
        let pod = Pod { spec: job.get("template").get("spec"), claim_templates: None };
        name.must(
            pod.containers().any(|container| container.get("name").str() == name.str()),
            "name a container of the pod",
        );
    }
    let codes = exit.get("values").at_most_items(255);
    codes.must(codes.items().map(Field::int).is_sorted_by(|a, b| a < b), "be in rising order, each once");
    let has_success = codes.items().any(|code| code.int().unwrap_or(0) == 0);
    codes.fail_if(has_success && exit.get("operator").str() == "In", "cannot hold 0 with the operator `In`");
}

fn success_rule(rule: Field<'_>, completions: i64) {
    let listed = rule.at_least_one(&["succeededIndexes", "succeededCount"]).get("succeededIndexes");
    let mut most = completions;
    if listed.is_set() {
        let count = count_indexes(listed.str(), completions);
        listed.must(count.is_some(), "be rising indexes below `completions`, such as `0,2-4`");
        most = count.unwrap_or(most);
    }
    rule.get("succeededCount").within(0..=most);
}

fn count_indexes(text: &str, completions: i64) -> Option<i64> {
    let (mut count, mut previous) = (0, -1);
    for range in text.split(',').filter(|_| !text.is_empty()) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last): (i64, i64) = (first.parse().ok()?, last.parse().ok()?);
        if first <= previous || last < first || completions <= last {
            return None;
        }
        (count, previous) = (count + last - first + 1, last);
    }
    Some(count)
}
