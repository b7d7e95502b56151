//! A chart, as the installed `helm template` renders it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::BuildRequest;
use crate::source::{Code, FileId, Finding, Span};
use crate::tools::files::Loaded;
use crate::tools::{Invocation, Program, ProgramError};
use crate::yaml::{Dialect, parse};

pub(super) fn render(request: &BuildRequest<'_>) -> Loaded {
    let chart = &request.target.path;
    match request.programs.run(&invocation(chart, &request.options.values_files)) {
        Ok(output) => Loaded::of(&parse(output, Dialect::Kubectl)),
        Err(error) => Loaded { findings: vec![explain(error, chart)], ..Loaded::default() },
    }
}

fn invocation(chart: &Path, values_files: &[PathBuf]) -> Invocation {
    let mut arguments: Vec<OsString> = vec!["template".into(), "--include-crds".into()];
    arguments.extend(values_files.iter().map(|file| values_flag(file)));
    // After `--`, a folder's name cannot be taken for a flag.
    arguments.extend(["--".into(), chart.into()]);
    let inputs = [chart.to_owned()].into_iter().chain(values_files.iter().cloned()).collect();
    Invocation { program: Program::Helm, arguments, inputs }
}

/// Helm reads the flag as a line of CSV, so a comma in a path would split it.
fn values_flag(file: &Path) -> OsString {
    format!("--values=\"{}\"", file.to_string_lossy().replace('"', "\"\"")).into()
}

fn explain(error: ProgramError, chart: &Path) -> Finding {
    let span = Span::start_of(FileId::of(&chart.join("Chart.yaml")));
    match error {
        ProgramError::NotAllowed => {
            Finding::new(Code::TemplateSkipped, span, "this chart was not rendered, because that means running helm")
                .with_help("pass --allow-exec, or pipe it in: helm template CHART | kubeloupe check -")
        }
        ProgramError::NotInstalled => {
            Finding::new(Code::BuildFailed, span, "this chart needs helm, which is not on PATH")
                .with_help("install helm, or pipe in a chart that was rendered elsewhere")
        }
        ProgramError::Failed(said) => Finding::new(Code::BuildFailed, span, format!("helm template failed: {said}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_can_become_a_flag_or_two_paths() {
        let arguments = invocation(Path::new("--post-renderer=x"), &["/a,b.yaml".into()]).arguments;
        assert_eq!(arguments, ["template", "--include-crds", "--values=\"/a,b.yaml\"", "--", "--post-renderer=x"]);
    }
}
