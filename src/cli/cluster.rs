//! `--context`: reading the cluster, and saying what could not be read.

use anstyle::Style;

use super::output::{self, Failure, WARNING, paint};
use super::progress;
use crate::cluster::ContextName;
use crate::host::Workspace;
use crate::host::cluster::{ClusterError, Kubectl, read_state};
use crate::model::{Settings, Snapshot};

pub fn read<T>(context: &ContextName, work: impl FnOnce(&Kubectl) -> T) -> Result<T, ClusterError> {
    progress::during(|| "Reading the cluster".to_owned(), || Kubectl::connect(context).map(|kubectl| work(&kubectl)))
}

/// Builds again with the cluster's version, CRDs and names, if a context is named.
pub fn add_state(workspace: &mut Workspace, snapshot: Snapshot) -> Result<Snapshot, Failure> {
    let Some(context) = &snapshot.settings.context else { return Ok(snapshot) };
    let state = read(context, |kubectl| read_state(kubectl, snapshot.built.iter().map(|built| built.inventory())))?;
    tell_problems(context, &state.problems);
    workspace.configure(Settings { cluster: Some(state.into()), ..(*snapshot.settings).clone() });
    Ok(workspace.snapshot()?)
}

pub fn tell_problems(context: &ContextName, problems: &[String]) {
    for problem in problems {
        let text = paint(Style::new(), format!("cluster `{context}`: {problem}"));
        output::tell(&format!("{}: {text}\n", paint(WARNING.bold(), "warning")));
    }
}
