//! Refuses a rule that could only give manifests that no cluster takes.

use super::{ImageEdit, Rule};
use crate::manifest::ImageRef;
use crate::manifest::syntax::{ANY_CASE_QUALIFIED_NAME, DNS_LABEL, LABEL_VALUE, QUALIFIED_NAME, Syntax};

pub(super) fn check(rule: &Rule) -> Result<(), String> {
    match rule {
        Rule::Image { new, .. } => check_new_image(new),
        Rule::Registry { old, new } => check_registry(old).and(check_registry(new)),
        Rule::NamePrefix(text) | Rule::NameSuffix(text) | Rule::Rename { new: text, .. } => check_name_part(text),
        Rule::Namespace(namespace) => conform(namespace, &DNS_LABEL),
        Rule::Replicas { count, .. } if i32::try_from(*count).is_err() => Err(format!("{count} replicas are too many")),
        Rule::Replicas { .. } => Ok(()),
        Rule::Label { key, value } | Rule::SelectorLabel { key, value } => {
            conform(key, &QUALIFIED_NAME)?;
            if value.is_empty() { Ok(()) } else { conform(value, &LABEL_VALUE) }
        }
        Rule::Annotation { key, .. } => conform(key, &ANY_CASE_QUALIFIED_NAME),
        Rule::Var { name, .. } if name.contains(['$', '(', ')']) => {
            Err("give the variable's bare name: NAME for $(NAME)".to_owned())
        }
        Rule::Var { .. } => Ok(()),
    }
}

fn conform(text: &str, syntax: &Syntax) -> Result<(), String> {
    if (syntax.test)(text) { Ok(()) } else { Err(format!("`{text}` is not {}", syntax.description)) }
}

fn check_new_image(new: &str) -> Result<(), String> {
    let sample = ImageEdit::parse(new).apply("image");
    match ImageRef::parse(&sample) {
        Ok(_) => Ok(()),
        Err(fault) => Err(format!("`{new}` is not a name, name:tag, name@digest or :tag: {fault}")),
    }
}

fn check_registry(registry: &str) -> Result<(), String> {
    match ImageRef::parse(&format!("{}/image", registry.trim_end_matches('/'))) {
        Ok(_) => Ok(()),
        Err(fault) => Err(format!("`{registry}` is not a registry such as ghcr.io or ghcr.io/team: {fault}")),
    }
}

/// Kinds differ in the names they take, so only what every kind refuses is refused here.
fn check_name_part(text: &str) -> Result<(), String> {
    match text.chars().find(|&c| matches!(c, '/' | '%') || c.is_control()) {
        Some(c) => Err(format!("no object's name can hold `{}`", c.escape_default())),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use crate::rewrite::RuleKind::*;

    #[test]
    fn impossible_arguments_are_refused_with_the_reason() {
        for (kind, argument, reason) in [
            (Image, "web", "expected OLD=NEW"),
            (Image, "web=:two words", "is not a name"),
            (Registry, "docker.io=https://hub.test", "is not a registry"),
            (Namespace, "Shop", "is not a DNS label"),
            (Label, "branch=feature/x", "is not a label value"),
            (Rename, "Service/a=b/c", "can hold `/`"),
            (Var, "$(HOST)=a", "bare name"),
        ] {
            let error = kind.parse(argument).unwrap_err();
            assert!(error.contains(reason), "{error}");
        }
    }

    #[test]
    fn usual_arguments_read_back_as_given() {
        for (kind, argument) in [
            (Image, "web=:1.2"),
            (Registry, "docker.io=localhost:5000/hub"),
            (Label, "a.test/b="),
            (Annotation, "a=b=c d"),
        ] {
            assert_eq!(kind.parse(argument).unwrap().argument(), argument);
        }
    }
}
