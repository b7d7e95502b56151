//! What a deploy of the files would change, against the last commit.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use egui::{Context, Event};

use super::cards::{Card, Tone};
use super::listing::{Entry, Group, Listing};
use super::problems::holder;
use crate::analysis::plan::{Action, Planned};
use crate::host::{Baseline, LoadedBaseline, commit_of};
use crate::model::{Settings, Snapshot};
use crate::source::count;
use crate::tools::FetchedCopy;
use crate::ui::background::Background;
use crate::ui::scene::Model;
use crate::ui::theme::Icon;

const REVISION: &str = "HEAD";

/// The last commit, built once for all the edits that follow it.
struct Committed {
    id: String,
    settings: Settings,
    /// A fetch changes what the commit deploys too.
    fetched: Vec<Arc<FetchedCopy>>,
    baseline: LoadedBaseline,
}

#[derive(Default)]
pub struct Changes {
    background: Background<Listing>,
    committed: Arc<Mutex<Option<Committed>>>,
    asked: Option<u64>,
    last_frame: u64,
    latest: Option<Arc<Listing>>,
}

impl Changes {
    /// While a new comparison is being made, the previous one.
    pub fn latest(&mut self, ctx: &Context, model: &Arc<Model>) -> Arc<Listing> {
        // While the user was away they may have made a commit.
        let frame = ctx.cumulative_frame_nr();
        let was_hidden = std::mem::replace(&mut self.last_frame, frame) + 1 < frame;
        let was_away = was_hidden || ctx.input(|input| input.events.contains(&Event::WindowFocused(true)));
        if self.asked.replace(model.snapshot_revision) != Some(model.snapshot_revision) || was_away {
            let (model, committed) = (model.clone(), self.committed.clone());
            self.background.request(usize::MAX, move || {
                let mut committed = committed.lock().unwrap_or_else(PoisonError::into_inner);
                compare(&model, &mut committed).unwrap_or_else(|cause| without_entries("Not compared", cause))
            });
        }
        if let Some(outcome) = self.background.poll(ctx) {
            self.latest = Some(Arc::new(outcome.unwrap_or_else(|panic| without_entries("Not compared", panic))));
        }
        self.latest.clone().unwrap_or_else(|| Arc::new(without_entries("Comparing…", String::new())))
    }
}

fn without_entries(headline: &str, detail: String) -> Listing {
    Listing { card: Card::new(Tone::Quiet, headline, detail), groups: Vec::new() }
}

fn compare(model: &Model, committed: &mut Option<Committed>) -> Result<Listing, String> {
    let snapshot = &model.snapshot;
    if snapshot.files.git_top(&snapshot.root).is_none() {
        return Ok(without_entries("No commits", "this folder is not in git".into()));
    }
    let id = commit_of(&snapshot.root, REVISION).map_err(|error| error.to_string())?;
    let settings = Settings { recipe: Default::default(), ..(*snapshot.settings).clone() };
    let fetched = snapshot.fetched_sources();
    let holds = |known: &Committed| known.id == id && known.settings == settings && known.fetched == fetched;
    let known = match committed.take().filter(holds) {
        Some(known) => known,
        None => {
            let baseline = snapshot.load_baseline(&Baseline::Revision(REVISION.into()));
            Committed { id, settings, fetched, baseline: baseline.map_err(|error| error.to_string())? }
        }
    };
    listing(model, &committed.insert(known).baseline)
}

fn listing(model: &Model, baseline: &LoadedBaseline) -> Result<Listing, String> {
    let plans = model.snapshot.plan(baseline).map_err(|error| error.to_string())?;
    // One edit of a base changes an object in every target that includes it.
    let mut changes = BTreeMap::<_, (&Planned, Vec<usize>)>::new();
    let mut total = 0;
    for plan in &plans.targets {
        // A target that is gone has a plan too.
        let position = model.position_of(&plan.key);
        for planned in plan.objects.iter().filter(|planned| is_change(planned)) {
            total += 1;
            let key = (planned.action, &planned.id.kind, &planned.id.name, describe(planned));
            changes.entry(key).or_insert((planned, Vec::new())).1.extend(position);
        }
    }
    let mut groups = BTreeMap::new();
    for ((action, kind, name, text), (planned, targets)) in changes {
        groups.entry(action).or_insert_with(|| group(action)).entries.push(Entry {
            subject: format!("{kind} {name}"),
            text,
            holder: holder(model, &targets),
            span: planned.fields.first().map_or(planned.span, |field| field.span),
            target: targets.first().map(|&position| model.snapshot.built[position].target.key()),
        });
    }
    let groups: Vec<_> = groups.into_values().collect();
    let unseen = unseen(model, &baseline.snapshot);
    let card = match groups.iter().map(|group| group.tone).min() {
        None => Card::new(Tone::Success, "No changes", unseen.unwrap_or("the same objects would be deployed".into())),
        Some(tone) => {
            let kinds: Vec<_> = groups.iter().map(|group| group.title.to_lowercase()).collect();
            let detail = [Some(kinds.join(", ")), unseen].into_iter().flatten().collect::<Vec<_>>().join("; ");
            Card::new(tone, count(total, "object"), detail)
        }
    };
    Ok(Listing { card, groups })
}

/// An object that was invalid before, and is still the same, is a problem but no change.
fn is_change(planned: &Planned) -> bool {
    planned.action != Action::None && !planned.is_untouched
}

fn unseen(model: &Model, old: &Snapshot) -> Option<String> {
    let broken = |side: &Snapshot| {
        side.built.iter().filter(|built| built.build.findings.iter().any(|finding| finding.is_error())).count()
    };
    let parts = [(model.gap_count, "gap"), (broken(&model.snapshot).max(broken(old)), "broken target")];
    let parts: Vec<_> = parts.into_iter().filter(|part| part.0 > 0).map(|(number, noun)| count(number, noun)).collect();
    (!parts.is_empty()).then(|| format!("outside {}", parts.join(" and ")))
}

fn describe(planned: &Planned) -> String {
    let [first, others @ ..] = &planned.fields[..] else { return String::new() };
    let name = first.path.last_key().map_or_else(|| first.path.to_string(), str::to_owned);
    let change = match first.excerpts() {
        (Some(old), Some(new)) => format!("{name} `{old}` → `{new}`"),
        (None, Some(new)) => format!("{name} `{new}` is added"),
        _ => format!("{name} is removed"),
    };
    if others.is_empty() { change } else { format!("{change}, and {}", count(others.len(), "more field")) }
}

fn group(action: Action) -> Group {
    let (icon, tone, title) = match action {
        Action::Invalid => (Icon::CircleX, Tone::Error, "Refused"),
        Action::Replace => (Icon::RefreshCcwDot, Tone::Warning, "Replaced"),
        Action::Delete => (Icon::CircleMinus, Tone::Warning, "Deleted"),
        Action::Create => (Icon::CirclePlus, Tone::Accent, "Created"),
        Action::Update | Action::None => (Icon::CircleArrowUp, Tone::Accent, "Updated"),
    };
    Group { icon, tone, title: title.into(), detail: String::new(), entries: Vec::new() }
}
