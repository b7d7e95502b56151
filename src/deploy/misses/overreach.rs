//! `rule-overreach`: an `images` entry that changes more than it seems to.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::manifest::{ImageRef, Object};
use crate::rewrite::{ImagePass, ImageRule};
use crate::source::{Code, Finding};

pub(super) fn overreaching_image_rules(object: &Object, pass: &ImagePass) -> Vec<Finding> {
    let mut findings = Vec::new();
    let entries: BTreeSet<_> = pass.matched.iter().collect();
    for rule in entries.into_iter().map(|&entry| &pass.rules[entry]) {
        let since = object.changes().iter().skip(pass.changes_before);
        let own: Vec<_> = since.filter(|change| Arc::ptr_eq(&change.cause, &rule.cause)).collect();
        for (nth, change) in own.iter().enumerate() {
            let is_again = own[..nth].iter().any(|earlier| earlier.path == change.path);
            let Some(message) = change.old_text().and_then(|old| overreach(rule, old, is_again)) else { continue };
            let finding = object.finding(Code::RuleOverreach, &change.path, message);
            findings.push(Finding { span: rule.cause.span.or(object.span()), ..finding });
        }
    }
    findings
}

fn overreach(rule: &ImageRule, image: &str, is_again: bool) -> Option<String> {
    let is_pattern_on_purpose = rule.old.contains(['*', '+', '?', '[', '(', '|', '\\']);
    let (name, sought) = (ImageRef::split(image).name, ImageRef::split(&rule.old).name);
    if is_again {
        rule.edit.tag_suffix.as_ref().map(|suffix| format!("kustomize adds `{suffix}` to the tag of `{name}` twice"))
    } else if name != sought && name.len() == sought.len() && !is_pattern_on_purpose {
        Some(format!(
            "the entry for `{}` also rewrites `{name}`, because kustomize takes each `.` for any character",
            rule.old
        ))
    } else {
        None
    }
}
