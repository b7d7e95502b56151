//! A plan as a pull-request comment. Text from manifests appears only as code, so it cannot link, mention or render.

use std::fmt::Write;

use super::{Planned, RemarkKind, summary};
use crate::source::printable;

/// `target` tells apart several plans in one comment.
pub fn markdown(target: Option<&str>, plan: &[Planned]) -> String {
    let subject = target.map(|target| format!(" for {}", code(target))).unwrap_or_default();
    let mut out = format!("### Plan{subject}: {}\n", summary(plan));
    let mut notable: Vec<_> = plan.iter().filter(|planned| planned.is_notable()).collect();
    notable.sort_by_key(|planned| planned.action);
    for planned in notable {
        // Writing to a string cannot fail.
        let _ = write_object(&mut out, planned);
    }
    out
}

fn write_object(out: &mut String, planned: &Planned) -> std::fmt::Result {
    writeln!(out, "\n**{}** {}", planned.action.name(), code(&planned.id.to_string()))?;
    let remarks = planned.remarks();
    if !remarks.is_empty() {
        writeln!(out)?;
    }
    for remark in remarks {
        let is_our_own_text = matches!(remark.kind, RemarkKind::AppliesOverOld | RemarkKind::Data | RemarkKind::Pods);
        let text = if is_our_own_text { remark.to_string() } else { code(&remark.to_string()) };
        writeln!(out, "- {}: {text}", remark.kind.label())?;
    }
    let mut diff = String::new();
    for field in &planned.fields {
        let (old, new) = field.excerpts();
        for (sign, value) in [('-', old), ('+', new)] {
            value.map_or(Ok(()), |value| writeln!(diff, "{sign} {}: {value}", printable(&field.path.to_string())))?;
        }
    }
    if !diff.is_empty() {
        let fence = fence(&diff, 3);
        writeln!(out, "\n{fence}diff\n{diff}{fence}")?;
    }
    Ok(())
}

fn code(text: &str) -> String {
    let text = printable(text).replace('\n', " ");
    let fence = fence(&text, 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// More backticks than any run in `text`.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(at_least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::plan::plan;
    use crate::manifest::fixture::objects;
    use crate::schema::Schemas;

    #[test]
    fn manifest_text_cannot_leave_its_code_span_or_block() {
        let role = |verb: &str| {
            let name = r#""a` @team\n# <img>""#;
            objects(&format!("{{apiVersion: x.io/v1, kind: Thing, metadata: {{name: {name}}}, verb: {verb}}}"))
        };
        let text = markdown(None, &plan(&role("get"), &role(r#""```\n@team""#), &Schemas::default()));
        assert!(text.contains("** `` Thing a` @team # <img> ``\n"), "{text}");
        assert!(text.ends_with("````diff\n- verb: \"get\"\n+ verb: \"```\\n@team\"\n````\n"), "{text}");
    }
}
