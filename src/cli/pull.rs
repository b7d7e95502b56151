//! `kubeloupe pull`

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anstyle::Style;
use serde_json::{Value, json};

use super::arguments::{Input, shown, target_name};
use super::output::{self, ACCENT, BAD, Failure, Format, GOOD, Outcome, QUIET, STRONG, Status, WARNING, paint};
use super::{cluster, progress, report};
use crate::analysis::pull::{self, Answers, Diagnosis, Event, Remark, Verdict};
use crate::host::cluster::{PullScope, read_failed_pulls};
use crate::host::{RegistryCheck, RegistryOptions};
use crate::model::{Built, Snapshot};
use crate::source::{Code, Span, count};

/// With more images than this, those that are in order get a line each.
const SHORT_LIST: usize = 3;
const PLACES_NAMED: usize = 5;

/// Find out why an image will not pull
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe pull overlays/prod                       What the files alone can tell
  kubeloupe pull overlays/prod --context prod        The pods that cannot pull, and why
  kubeloupe pull k8s/ --online --platform linux/arm64
  kubeloupe pull k8s/ --online --docker-login        Does it pull for you but not for the pod?
  kubectl describe pod web | kubeloupe pull k8s/ --event -")]
pub struct Arguments {
    /// Ask the registries too, with the login that each pod would use
    #[arg(long)]
    online: bool,
    #[command(flatten)]
    registry: RegistryOptions,
    /// Explain the events or the `kubectl describe pod` in this file; - is standard input
    #[arg(long, value_name = "FILE")]
    event: Option<PathBuf>,
    /// Show the steps of every image, however many there are
    #[arg(long)]
    steps: bool,
    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    input: Input,
}

/// The images to report on.
struct Images<'a> {
    snapshot: &'a Snapshot,
    diagnoses: Vec<Diagnosis>,
    /// The target of each diagnosis.
    targets: Vec<&'a Built>,
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut events = arguments.event.as_deref().map(|file| read_events(file, &arguments.input)).transpose()?;
    // The cluster's CRDs and names, which other commands read, have no bearing on a pull.
    let mut settings = arguments.input.settings();
    let context = settings.context.take();
    let snapshot = super::arguments::open(settings)?;
    let (mut findings, all) = (snapshot.reading_findings(), snapshot.findings());
    findings.extend(all.into_iter().filter(|finding| finding.code == Code::UnusedImageRule));
    let reading = report::findings(snapshot, &findings.iter().map(Arc::as_ref).collect::<Vec<_>>());

    let mut images = Images::of(snapshot);
    let scope = || PullScope::of(&images.diagnoses);
    let read = context.as_ref().map(|context| cluster::read(context, |kubectl| read_failed_pulls(kubectl, &scope())));
    let live = context.as_ref().zip(read.as_ref().and_then(|read| read.as_ref().ok()));
    if let Some((context, pulls)) = live {
        cluster::tell_problems(context, &pulls.problems);
        pulls.add_platforms(&mut images.diagnoses);
        events.get_or_insert_default().extend(pulls.events.iter().cloned());
    }
    let strays = events.as_deref().map(|events| images.narrow_to(events)).unwrap_or_default();
    if arguments.online {
        ask_registries(&mut images.diagnoses, &arguments.registry)?;
    }
    for (diagnosis, built) in images.diagnoses.iter_mut().zip(&images.targets) {
        snapshot.trace_origin(built, diagnosis);
    }
    match arguments.output {
        Format::Text => {
            let heading =
                live.map(|(context, pulls)| paint(STRONG, format!("In {context}, {}.", pulls.summary())) + "\n\n");
            let strays: String = strays.iter().map(|event| stray(event)).collect();
            output::print(&(heading.unwrap_or_default() + &strays + &images.text(&arguments)))?
        }
        Format::Json => {
            let mut report = images.json(events.as_deref());
            if let Some((context, pulls)) = live {
                report["cluster"] =
                    json!({"context": context.to_string(), "pods": pulls.pods_read, "problems": pulls.problems});
            }
            output::print_json(&report)?
        }
    }
    // What the files tell has been printed all the same.
    read.transpose()?;
    let fails = images.diagnoses.iter().any(|diagnosis| diagnosis.verdict() == Verdict::Fails);
    Ok(Status::faulty_if(fails || !strays.is_empty() || reading == Status::Faulty))
}

fn read_events(file: &Path, input: &Input) -> Result<Vec<Event>, Failure> {
    let mut bytes = Vec::new();
    let read = match file.to_str() {
        Some("-") if input.paths.iter().any(|path| path == file) => {
            return Err("standard input can hold the manifests or the event, but not both".into());
        }
        Some("-") => io::stdin().read_to_end(&mut bytes),
        _ => std::fs::File::open(file).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let events = pull::read_events(&String::from_utf8_lossy(&bytes));
    if events.is_empty() {
        return Err(format!("{} tells of no failed pull; give it `kubectl describe pod`", file.display()).into());
    }
    Ok(events)
}

fn ask_registries(diagnoses: &mut [Diagnosis], options: &RegistryOptions) -> Result<(), Failure> {
    let check = RegistryCheck::start(diagnoses, options, || ())?;
    let mut answers = Answers::default();
    while answers.len() < check.total() {
        progress::show(&format!("Asking registries: {} of {}", answers.len(), check.total()));
        answers.extend([check.answers().recv()?]);
    }
    progress::show("");
    for diagnosis in diagnoses {
        diagnosis.add_answer(&answers);
    }
    Ok(())
}

impl<'a> Images<'a> {
    fn of(snapshot: &'a Snapshot) -> Self {
        let each = snapshot.diagnoses(|target| snapshot.built[target].findings().to_vec()).into_iter();
        let (diagnoses, targets) = each.map(|(diagnosis, target)| (diagnosis, &*snapshot.built[target])).unzip();
        Self { snapshot, diagnoses, targets }
    }

    /// Keeps the images that the events are about, if there are any. Returns the events that are about none.
    fn narrow_to<'e>(&mut self, events: &'e [Event]) -> Vec<&'e Event> {
        let strays = pull::attach_events(events, &mut self.diagnoses);
        if strays.len() < events.len() {
            let all = self.diagnoses.drain(..).zip(self.targets.drain(..));
            (self.diagnoses, self.targets) = all.filter(|(diagnosis, _)| diagnosis.has_event()).unzip();
        }
        strays
    }

    fn json(&self, events: Option<&[Event]>) -> Value {
        let images = pull::group(&self.diagnoses).into_iter().flatten().map(|position| self.image_json(position));
        let mut report = json!({"images": images.collect::<Vec<_>>()});
        if let Some(events) = events {
            let describe = |Event { image, explanation, pod, .. }: &Event| {
                let pod = pod
                    .as_ref()
                    .map(|pod| json!({"namespace": pod.namespace, "name": pod.name, "replicas": pod.replicas}));
                json!({"image": image, "cause": explanation.text, "fix": explanation.fix, "pod": pod})
            };
            report["events"] = events.iter().map(describe).collect();
        }
        report
    }

    fn image_json(&self, position: usize) -> Value {
        let diagnosis = &self.diagnoses[position];
        let (subject, cause, target) = (&diagnosis.subject, diagnosis.cause(), &self.targets[position].target);
        let steps = diagnosis.steps.iter();
        let steps = steps.map(|step| json!({"step": step.stage, "status": step.status(), "detail": step.detail()}));
        json!({
            "kind": subject.kind,
            "namespace": subject.namespace,
            "name": subject.name,
            "path": diagnosis.path.to_string(),
            "target": if target.spec.is_some() { target.id.to_string() } else { shown(&target.path) },
            "environment": target.environment,
            "file": shown(diagnosis.span.file.path()),
            "line": self.snapshot.position(diagnosis.span).line,
            "origin": {"file": shown(diagnosis.origin.file.path()), "line": self.snapshot.position(diagnosis.origin).line},
            "written": diagnosis.written,
            "value": diagnosis.value,
            "resolved": diagnosis.resolved,
            "verdict": diagnosis.verdict(),
            "code": cause.and_then(Remark::code),
            "cause": cause.map(|cause| &cause.text),
            "fix": cause.and_then(|cause| cause.fix.as_ref()),
            "digest": diagnosis.digest,
            "pin": diagnosis.pin().map(|rule| rule.argument()),
            "steps": steps.collect::<Vec<_>>(),
        })
    }

    fn text(&self, arguments: &Arguments) -> String {
        let groups = pull::group(&self.diagnoses);
        let mut text = String::new();
        for group in &groups {
            let diagnosis = &self.diagnoses[group[0]];
            let verdict = diagnosis.verdict();
            let value = paint(STRONG, diagnosis.value.escape_debug());
            text += &format!("{} {value}", paint(verdict_style(verdict).bold(), format!("{:10}", verdict.name())));
            if diagnosis.cause().is_some() || arguments.steps || groups.len() <= SHORT_LIST {
                text += &format!("\n{}{}\n{}\n", self.cause(diagnosis), self.places(group), self.steps(diagnosis));
            } else {
                let others = if group.len() > 1 { format!(" and {} more", group.len() - 1) } else { String::new() };
                text += &format!("  {}\n", paint(QUIET, self.place(diagnosis.span) + &others));
            }
        }
        text + &summary(groups.iter().map(|group| self.diagnoses[group[0]].verdict()).collect(), arguments.online)
    }

    fn cause(&self, diagnosis: &Diagnosis) -> String {
        let Some(cause) = diagnosis.cause() else { return String::new() };
        row("cause", paint(Style::new(), &cause.text) + &paint(QUIET, code(cause))) + &fix_row(cause)
    }

    fn places(&self, group: &[usize]) -> String {
        let named = group.iter().take(PLACES_NAMED).map(|&position| {
            let Diagnosis { subject, path, span, origin, .. } = &self.diagnoses[position];
            let target = (self.snapshot.built.len() > 1)
                .then(|| format!(", in {}", target_name(&self.targets[position].target)));
            let field = format!("{} {}, {path}{}", subject.kind, subject.name, target.unwrap_or_default());
            let set_at = (origin != span).then(|| row("set at", paint(ACCENT, self.place(*origin))));
            row("at", format!("{}  {}", paint(ACCENT, self.place(*span)), paint(QUIET, field)))
                + &set_at.unwrap_or_default()
        });
        let rest = (group.len() > PLACES_NAMED).then(|| row("", format!("and {} more", group.len() - PLACES_NAMED)));
        named.chain(rest).collect()
    }

    fn steps(&self, diagnosis: &Diagnosis) -> String {
        let mut text = String::new();
        for step in &diagnosis.steps {
            let status = paint(status_style(step.status()), format!("{:8}", step.status().name()));
            text += &format!("  {status} {}\n", step.stage.question());
            for remark in &step.remarks {
                let is_elsewhere = !remark.span.is_none() && remark.span != diagnosis.span;
                let place = if is_elsewhere { format!(" ({})", self.place(remark.span)) } else { String::new() };
                text += &row("", paint(QUIET, format!("{}{}{place}", remark.text, code(remark))));
                if let Some(fix) = remark.pending_fix().filter(|_| diagnosis.cause() != Some(remark)) {
                    text += &row("", paint(QUIET, format!("fix: {fix}")));
                }
            }
        }
        text
    }

    fn place(&self, span: Span) -> String {
        format!("{}:{}", shown(span.file.path()), self.snapshot.position(span).line)
    }
}

fn row(label: &str, painted: String) -> String {
    format!("  {} {painted}\n", paint(STRONG, format!("{label:8}")))
}

fn code(remark: &Remark) -> String {
    remark.code().map_or(String::new(), |code| format!(" [{code}]"))
}

fn fix_row(remark: &Remark) -> String {
    remark.fix.as_ref().map_or(String::new(), |fix| row("fix", paint(Style::new(), fix)))
}

fn stray(event: &Event) -> String {
    let (label, explanation) = (paint(BAD.bold(), format!("{:10}", "event")), &event.explanation);
    let cause = row("cause", paint(Style::new(), &explanation.text));
    format!("{label} {}\n{cause}{}\n", paint(STRONG, event.stray_title()), fix_row(explanation))
}

fn summary(verdicts: Vec<Verdict>, is_online: bool) -> String {
    let tally = pull::tally(&verdicts).map(|(verdict, words)| paint(verdict_style(verdict), words));
    let next = if is_online || verdicts.is_empty() { "" } else { " No registry was asked; --online does that." };
    let parts: Vec<_> = [count(verdicts.len(), "image")].into_iter().chain(tally).collect();
    format!("{}.{}\n", parts.join(", "), paint(QUIET, next))
}

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Fails => BAD,
        Verdict::Suspect => WARNING,
        Verdict::Unverified => Style::new(),
        Verdict::Pullable => GOOD,
    }
}

fn status_style(status: pull::Status) -> Style {
    match status {
        pull::Status::Failed => BAD,
        pull::Status::Suspect => WARNING,
        pull::Status::Unknown => Style::new(),
        pull::Status::Passed => GOOD,
    }
}
