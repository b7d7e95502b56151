//! A stand-in for Helm, for tests. It fills in templates from the merged values of one chart, without subcharts.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::values::{merge, printed};
use crate::source::SourceText;
use crate::tools::{Invocation, ProgramError, Programs, Remote, TemplateJob};
use crate::yaml::{Dialect, Node, parse_str};

/// Knows `{{ .Values.a.b }}`, `{{ .Chart.appVersion }}`, `{{ .Release.name }}`, `{{ A or B }}` and `{{ required A }}`.
#[derive(Default)]
pub struct FakeHelm {
    pub jobs: Mutex<Vec<TemplateJob>>,
    /// Where every remote chart is.
    pub fetched: Option<PathBuf>,
}

impl FakeHelm {
    pub fn runs(&self) -> usize {
        self.jobs.lock().unwrap().len()
    }

    pub fn last_job(&self) -> TemplateJob {
        self.jobs.lock().unwrap().last().unwrap().clone()
    }
}

fn tree(text: &str) -> Node {
    parse_str(text, Dialect::Kubectl).documents.first().map_or_else(Node::empty_map, |document| document.root.clone())
}

fn fill(template: &str, data: &Node) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once("{{") {
        let (action, after) = after.split_once("}}").unwrap();
        let value =
            |path: &str| printed(data.at(&path.strip_prefix('.')?.parse().unwrap())?).filter(|text| !text.is_empty());
        let found = action.split_whitespace().find_map(value);
        if found.is_none() && action.contains("required") {
            return Err(format!("a value is required, and the values are {}", data.to_json()["Values"]));
        }
        filled.extend([before, &found.unwrap_or_default()]);
        rest = after;
    }
    Ok(filled + rest)
}

impl Programs for FakeHelm {
    fn run(&self, _: &Invocation) -> Result<Arc<SourceText>, ProgramError> {
        Err(ProgramError::NotInstalled)
    }

    fn may_run(&self) -> bool {
        true
    }

    fn helm_template(&self, job: &TemplateJob) -> Result<Arc<SourceText>, ProgramError> {
        self.jobs.lock().unwrap().push(job.clone());
        let files: Vec<_> =
            job.files.iter().map(|(path, bytes)| (path.as_str(), str::from_utf8(bytes).unwrap())).collect();
        let file = |name| tree(files.iter().find(|(path, _)| *path == name).map_or("", |(_, text)| text));
        let mut values = file("values.yaml");
        merge(&mut values, &tree(&job.values));
        let namespace = job.flags.iter().find_map(|flag| flag.strip_prefix("--namespace=")).unwrap();
        let release = Node::map([("name", Node::string(job.release.clone())), ("namespace", Node::string(namespace))]);
        let data = Node::map([("Values", values), ("Chart", file("Chart.yaml")), ("Release", release)]);
        let has_crds = job.flags.iter().any(|flag| flag == "--include-crds");
        let mut printed: Vec<_> = files
            .iter()
            .filter(|(path, _)| path.starts_with("templates/") || has_crds && path.starts_with("crds/"))
            .collect();
        printed.sort();
        let mut output = String::new();
        for (path, text) in printed {
            let text = fill(text, &data).map_err(|why| ProgramError::Failed(format!("(c/{path}:2:1): {why}")))?;
            output += &format!("---\n# Source: c/{path}\n{}\n", text.trim_end());
        }
        Ok(Arc::new(SourceText::new(job.output, output)))
    }

    fn fetched(&self, _: &Remote) -> Option<PathBuf> {
        self.fetched.clone()
    }
}

/// A chart in `/c` with one template: a Pod with a container for each image.
pub fn chart(values: &str, images: &[&str]) -> String {
    let containers: String = images.iter().map(|image| format!("  - name: a\n    image: \"{image}\"\n")).collect();
    format!(
        "#- /c/Chart.yaml\nname: c\nappVersion: v3.0.0\n#- /c/values.yaml\n{values}\n#- /c/templates/pod.yaml\n\
         apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{{{ .Release.name }}}}\nspec:\n  containers:\n{containers}"
    )
}
