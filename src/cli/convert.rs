//! `kubeloupe convert`

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;

use super::arguments::{RecipeFlags, WorkspaceFlags, open, single_target};
use super::output::{self, BAD, Failure, Outcome, Status, paint};
use super::{report, updates};
use crate::analysis::convert::{Moved, dead_end, destination, move_object, moved_text, stranded_patch};
use crate::cluster::ConvertError;
use crate::deploy::TargetKind;
use crate::manifest::{Object, read_objects};
use crate::model::{Built, Snapshot, as_one_stream};
use crate::source::{Code, FileId, FileUpdate, Finding, count};
use crate::yaml::{Dialect, FieldPath, ParsedFile, to_yaml};

/// Move objects to another API version with their meaning and comments intact
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe convert k8s/ --diff                       Off every removed version
  kubeloupe convert hpa.yaml --to autoscaling/v2 --write
  kubeloupe convert backup.yaml --to ops.example.com/v1 --crd crds/")]
pub struct Arguments {
    /// Files, folders or a kustomization; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The version for every object whose kind has been in that group [default: a removed version's successor]
    #[arg(long, value_name = "GROUP/VERSION")]
    to: Option<String>,
    /// Print what --write would change
    #[arg(long, conflicts_with = "write")]
    diff: bool,
    /// Change the files
    #[arg(long)]
    write: bool,
    /// Let --write drop fields that the new version has no place for
    #[arg(long)]
    allow_loss: bool,
    #[command(flatten)]
    workspace: WorkspaceFlags,
}

/// Converts objects one by one, and keeps what there is to say of them.
struct Converter<'a> {
    snapshot: &'a Snapshot,
    to: Option<&'a str>,
    findings: Vec<Finding>,
    /// Objects that had a destination, whether or not they were there already.
    fitting: usize,
    moved: usize,
}

enum Product {
    Stream(Vec<u8>),
    Updates(Vec<FileUpdate>),
}

pub fn run(arguments: Arguments) -> Outcome {
    if arguments.to.as_ref().is_some_and(|to| to.ends_with("__internal")) {
        return Err(ConvertError::Internal.into());
    }
    let snapshot = open(arguments.workspace.settings(&arguments.paths, &RecipeFlags::default()))?;
    if report::reading(snapshot) == Status::Faulty {
        return Ok(Status::Faulty);
    }
    let mut converter = Converter { snapshot, to: arguments.to.as_deref(), findings: Vec::new(), fitting: 0, moved: 0 };
    let product = if arguments.diff || arguments.write {
        Product::Updates(converter.updates()?)
    } else {
        let built = single_target(snapshot)?;
        if snapshot.is_unrendered_chart(built) {
            return Ok(Status::Faulty);
        }
        Product::Stream(converter.stream(built)?)
    };
    if let (Some(to), 0) = (&arguments.to, converter.fitting) {
        return Err(format!("--to {to} fits no object here; it takes GROUP/VERSION, such as apps/v1").into());
    }
    if report::findings(snapshot, &converter.findings.iter().collect::<Vec<_>>()) == Status::Faulty {
        return Ok(Status::Faulty);
    }
    let losses = converter.findings.iter().filter(|finding| finding.code == Code::LossyConversion).count();
    if arguments.write && losses > 0 && !arguments.allow_loss {
        let message =
            format!("{} would be lost, so nothing was written; --allow-loss accepts that", count(losses, "field"));
        output::tell(&format!("{}: {message}\n", paint(BAD.bold(), "error")));
        return Ok(Status::Faulty);
    }
    if converter.moved == 0 {
        output::tell("No object needs converting.\n");
    }
    match product {
        Product::Stream(bytes) => output::print_bytes(&bytes)?,
        Product::Updates(_) if converter.moved == 0 => {}
        Product::Updates(updates) if arguments.write => updates::write(&updates)?,
        Product::Updates(updates) => updates::print_diff(snapshot, &updates)?,
    }
    Ok(Status::Done)
}

impl Converter<'_> {
    /// Plain files as their own text; what a tool builds as the objects that it gives.
    fn stream(&mut self, built: &Built) -> Result<Vec<u8>, Failure> {
        if built.target.kind == TargetKind::Files {
            return Ok(as_one_stream(&self.files(built.target.files.iter().map(|path| FileId::of(path)))?));
        }
        let mut documents = Vec::new();
        for object in &built.build.objects {
            documents.push(to_yaml(self.object(object)?.as_ref().map_or(object.root(), |moved| &moved.to)));
        }
        Ok(documents.join("---\n").into_bytes())
    }

    fn updates(&mut self) -> Result<Vec<FileUpdate>, Failure> {
        let mut files = IndexSet::new();
        for built in &self.snapshot.built {
            if built.target.kind == TargetKind::Helm {
                output::tell(&format!(
                    "{} is a chart; convert its templates by hand.\n",
                    self.snapshot.label(&built.target.path)
                ));
                continue;
            }
            for object in built.build.objects.iter().filter(|object| object.as_written().is_some()) {
                files.insert(object.file());
                let to = destination(object, self.to, self.snapshot.schemas());
                self.findings.extend(to.and_then(|to| stranded_patch(object, &to)));
            }
        }
        Ok(self.files(files)?.into_iter().map(|(file, text)| FileUpdate::edit(&file.source, text)).collect())
    }

    fn files(&mut self, files: impl IntoIterator<Item = FileId>) -> Result<Vec<(Arc<ParsedFile>, String)>, Failure> {
        let mut texts = Vec::new();
        for file in files {
            let file = self.snapshot.files.parsed(file.path(), Dialect::Kubectl)?;
            let mut moves = Vec::new();
            for object in read_objects(&file).objects {
                moves.extend(self.object(&object)?);
            }
            match moved_text(&file, &moves) {
                Ok(text) => texts.push((file, text)),
                Err(error) => self.findings.push(error.into()),
            }
        }
        Ok(texts)
    }

    fn object(&mut self, object: &Object) -> Result<Option<Moved>, Failure> {
        let schemas = self.snapshot.schemas();
        let Some(to) = destination(object, self.to, schemas) else {
            self.findings.extend(dead_end(object, schemas));
            return Ok(None);
        };
        self.fitting += 1;
        match move_object(object, &to, schemas) {
            Ok(mut moved) => {
                self.moved += usize::from(object.api_version() != to);
                self.findings.append(&mut moved.warnings);
                Ok(Some(moved))
            }
            Err(error @ (ConvertError::Webhook(_) | ConvertError::NoSchema(_))) => {
                let path = FieldPath::of_keys(&["apiVersion"]);
                self.findings.push(object.finding(Code::CannotConvert, &path, error.to_string()));
                Ok(None)
            }
            Err(wrong_version) => {
                let place = self.snapshot.place(object.span());
                Err(format!("cannot convert {} ({place}): {wrong_version}", object.id()).into())
            }
        }
    }
}
