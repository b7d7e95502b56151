//! A plan in the order in which a reviewer needs it, with each change told once.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use super::{
    Action, FailingSide, Failure, FieldChange, ImageChange, Plan, Planned, Remark, RemarkKind, Unseen, UnseenChange,
};
use crate::deploy::TargetKey;
use crate::manifest::ObjectId;
use crate::source::{Span, count};

const OBJECTS_NAMED: usize = 8;

type Groups<K, V> = IndexMap<K, V, FxBuildHasher>;

#[derive(Clone, Debug, Default)]
pub struct GroupedPlan {
    /// Sorted by section.
    pub entries: Vec<Entry>,
    pub summary: String,
    pub notices: Vec<String>,
    /// With only one, no entry needs to name it.
    pub has_several_targets: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Section {
    Risks,
    Images,
    /// Gaps whose inputs changed.
    UnseenChanges,
    Changes,
    /// Errors that the baseline has too.
    OldErrors,
    Gaps,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EntryKind {
    Objects { action: Action, has_patch: bool },
    Image(ImageChange),
    Gap,
    BrokenTarget,
}

/// One thing to read, with all the objects and targets that it holds for.
#[derive(Clone, Debug)]
pub struct Entry {
    pub section: Section,
    pub kind: EntryKind,
    /// One for each object, or for each gap. Never empty.
    pub titles: Vec<String>,
    pub objects: Vec<ObjectId>,
    pub targets: Vec<TargetKey>,
    pub fields: Vec<FieldChange>,
    pub remarks: Vec<Remark>,
    pub span: Span,
}

/// One object, in each target in which the same happens to it.
struct Shared<'a> {
    members: Vec<&'a Planned>,
    targets: Vec<&'a TargetKey>,
}

impl Section {
    pub fn title(self, is_first: bool) -> &'static str {
        match self {
            Self::Changes if is_first => "Changes",
            Self::Risks => "Can lose data or cause an outage",
            Self::Images => "Images",
            Self::UnseenChanges => "Changed, with an outcome that was not seen",
            Self::Changes => "Other changes",
            Self::OldErrors => "Errors that the baseline has too",
            Self::Gaps => "Not seen on either side",
        }
    }
}

impl GroupedPlan {
    pub fn of(plan: &Plan) -> Self {
        let mut entries =
            [failure_entries(plan), object_entries(plan), image_entries(plan), gap_entries(plan)].concat();
        if plan.targets.len() > 1 {
            for entry in &mut entries {
                entry.remarks.retain(|remark| remark.kind != RemarkKind::NoCrd);
            }
            entries.splice(..0, missing_crds(plan));
        }
        entries.sort_by_key(|entry| entry.section);
        Self {
            entries,
            summary: plan.summary(),
            notices: plan.notices.clone(),
            has_several_targets: plan.targets.len() > 1,
        }
    }

    pub fn sections(&self) -> impl Iterator<Item = (Section, &[Entry])> {
        self.entries.chunk_by(|a, b| a.section == b.section).map(|entries| (entries[0].section, entries))
    }
}

impl Entry {
    fn new<'a>(section: Section, kind: EntryKind, targets: impl IntoIterator<Item = &'a TargetKey>) -> Self {
        let targets = targets.into_iter().collect::<IndexSet<_>>().into_iter().cloned().collect();
        let (titles, objects, fields, remarks) = Default::default();
        Self { section, kind, titles, objects, targets, fields, remarks, span: Span::NONE }
    }

    /// The word in front of each title.
    pub fn label(&self) -> &'static str {
        match self.kind {
            EntryKind::Objects { action, .. } => action.name(),
            EntryKind::Image(_) => "image",
            EntryKind::Gap => "gap",
            EntryKind::BrokenTarget => "broken",
        }
    }

    /// Environments, each with the ids of the targets in it. Those that have the same ids stand together.
    pub fn places(&self) -> Vec<(Vec<&str>, Vec<&str>)> {
        let mut ids = Groups::<_, Vec<_>>::default();
        for target in &self.targets {
            ids.entry(target.environment.as_ref()).or_default().push(target.id.0.as_str());
        }
        let mut places = Groups::<_, Vec<_>>::default();
        for (environment, ids) in ids {
            places.entry((environment.is_some(), ids)).or_default().extend(environment.map(|it| it.0.as_str()));
        }
        places.into_iter().map(|((_, ids), environments)| (environments, ids)).collect()
    }

    /// `prod, staging: web, mail`
    pub fn place_lines(&self) -> Vec<String> {
        let line = |(environments, ids): (Vec<&str>, Vec<&str>)| match environments.is_empty() {
            true => ids.join(", "),
            false => format!("{}: {}", environments.join(", "), ids.join(", ")),
        };
        self.places().into_iter().map(line).collect()
    }
}

/// Said once, since it holds for most objects of a repository whose operators come as charts.
fn missing_crds(plan: &Plan) -> Option<Entry> {
    let kinds: IndexSet<_> = plan.objects().filter(|it| it.lacks_crd).map(|it| it.id.kind.as_str()).collect();
    let names = Some(Vec::from_iter(kinds).join(", ")).filter(|names| !names.is_empty())?;
    let titles = vec![format!("no CRD is at hand for {names}, so defaults and immutable fields are not known")];
    Some(Entry { titles, ..Entry::new(Section::Gaps, EntryKind::Gap, None) })
}

fn fields_key(fields: &[FieldChange]) -> String {
    serde_json::to_string(&fields.iter().map(|it| (it.operation(), &it.old)).collect::<Vec<_>>()).unwrap_or_default()
}

fn section_of(planned: &Planned) -> Section {
    match planned.is_risky() {
        true if planned.is_untouched && planned.action == Action::Invalid => Section::OldErrors,
        true => Section::Risks,
        false => Section::Changes,
    }
}

fn object_entries(plan: &Plan) -> Vec<Entry> {
    let mut shared = Groups::<_, Shared<'_>>::default();
    for target in &plan.targets {
        // The successor's entry says which hash it takes over from.
        for planned in target.objects.iter().filter(|planned| planned.is_notable() && !planned.is_rehashed) {
            let remarks: Vec<_> = planned.remarks().iter().map(ToString::to_string).collect();
            let change = (section_of(planned), planned.action, fields_key(&planned.fields), remarks);
            let group = shared.entry((change, &planned.id.kind, &planned.written_name));
            let group = group.or_insert_with(|| Shared { members: Vec::new(), targets: Vec::new() });
            group.members.push(planned);
            group.targets.push(&target.key);
        }
    }
    // Objects that merely come or go belong together only where their targets are the same.
    let mut alike = Groups::<_, Vec<Shared<'_>>>::default();
    for ((change, ..), mut group) in shared {
        group.targets.dedup();
        let targets = group.members[0].fields.is_empty().then(|| group.targets.clone());
        alike.entry((change, targets)).or_default().push(group);
    }
    let mut alike: Vec<_> = alike.into_values().collect();
    alike.sort_by_key(|groups| {
        let planned = groups[0].members[0];
        (planned.data_at_stake.is_none(), !planned.is_risky() && !planned.changes_image, planned.action)
    });
    let entry = |groups: Vec<Shared<'_>>| {
        let first = groups[0].members[0];
        let kind = EntryKind::Objects { action: first.action, has_patch: first.has_patch() };
        Entry {
            titles: groups.iter().flat_map(Shared::titles).collect(),
            objects: groups.iter().flat_map(|group| &group.members).map(|planned| planned.id.clone()).collect(),
            fields: first.fields.clone(),
            remarks: first.remarks(),
            span: first.fields.first().map_or(first.span, |field| field.span),
            ..Entry::new(section_of(first), kind, groups.iter().flat_map(|group| group.targets.iter().copied()))
        }
    };
    alike.into_iter().map(entry).collect()
}

impl Shared<'_> {
    /// Where each target gives the object another name or namespace, what they have in common.
    fn titles(&self) -> Vec<String> {
        let ids: IndexSet<_> = self.members.iter().map(|planned| &planned.id).collect();
        // A name that a variable makes tells nothing.
        let are_variants = self.members.iter().all(|planned| planned.id.name.contains(planned.written_name.as_str()));
        if ids.len() == 1 || self.members.len() > self.targets.len() || !are_variants {
            return ids.into_iter().map(ToString::to_string).collect();
        }
        let first = self.members[0];
        let name: &SmolStr =
            if ids.iter().all(|id| id.name == first.id.name) { &first.id.name } else { &first.written_name };
        vec![format!("{} {name}", first.id.kind)]
    }
}

fn image_entries(plan: &Plan) -> Vec<Entry> {
    let mut shared = Groups::<_, (&ImageChange, Vec<_>)>::default();
    for target in &plan.targets {
        for change in &target.images {
            shared.entry((&change.old, &change.new)).or_insert_with(|| (change, Vec::new())).1.push(&target.key);
        }
    }
    let mut shared: Vec<_> = shared.into_values().collect();
    shared
        .sort_by_cached_key(|(change, _)| (change.new.is_none(), change.old.is_none(), change.columns().0.to_owned()));
    let entry = |(change, targets): (&ImageChange, Vec<&TargetKey>)| Entry {
        titles: vec![change.to_string()],
        span: change.span,
        ..Entry::new(Section::Images, EntryKind::Image(change.clone()), targets)
    };
    shared.into_iter().map(entry).collect()
}

fn gap_entries(plan: &Plan) -> Vec<Entry> {
    let of_targets = plan.targets.iter().filter_map(|target| Some((Some(&target.key), target.unseen.as_ref()?)));
    let mut shared = Groups::<_, (&Unseen, Vec<_>)>::default();
    for (target, unseen) in of_targets.chain(plan.unseen.iter().map(|unseen| (None, unseen))) {
        let Unseen { reasons, former_reasons, change, files, uncompared, .. } = unseen;
        let key = (reasons, former_reasons, change, files, uncompared, fields_key(&unseen.inputs));
        shared.entry(key).or_insert_with(|| (unseen, Vec::new())).1.extend(target);
    }
    let entry = |(unseen, targets): (&Unseen, Vec<&TargetKey>)| {
        let remark = |kind, text: String| Remark { kind, path: None, text, span: Span::NONE };
        let is_closed = unseen.reasons.is_empty();
        let former = unseen.former_reasons.iter().filter(|_| !is_closed);
        let mut remarks: Vec<_> = former.map(|reason| remark(RemarkKind::Before, reason.clone())).collect();
        remarks.extend(unseen.files.iter().map(|file| remark(RemarkKind::ChangedFile, file.clone())));
        let meaning = match unseen.change {
            Some(UnseenChange::Declaration) => Some("the object that declares it changes"),
            Some(UnseenChange::NewTarget) => Some("the target is new, so all that this holds is created"),
            Some(UnseenChange::Deleted) => Some("the target is removed, so all that this holds is deleted"),
            Some(UnseenChange::Orphaned) => Some("the target is removed, and what this holds stays in the cluster"),
            _ => is_closed.then_some("only the baseline has this gap, so what it held is not known"),
        };
        remarks.extend(meaning.map(|text| remark(RemarkKind::Tool, text.into())));
        if !unseen.uncompared.is_empty() {
            let names: Vec<_> = unseen.uncompared.iter().take(OBJECTS_NAMED).map(ToString::to_string).collect();
            let (total, names) = (count(unseen.uncompared.len(), "object"), names.join(", "));
            let rest = if unseen.uncompared.len() > OBJECTS_NAMED { ", …" } else { "" };
            remarks.push(remark(
                RemarkKind::Note,
                format!("{total} on one side may be in the other's gap: {names}{rest}"),
            ));
        }
        let section = match unseen.change {
            Some(UnseenChange::Deleted) => Section::Risks,
            Some(_) => Section::UnseenChanges,
            None => Section::Gaps,
        };
        Entry {
            titles: if is_closed { unseen.former_reasons.clone() } else { unseen.reasons.clone() },
            fields: unseen.inputs.clone(),
            remarks,
            span: unseen.span,
            ..Entry::new(section, EntryKind::Gap, targets)
        }
    };
    shared.into_values().map(entry).collect()
}

fn failure_entries(plan: &Plan) -> Vec<Entry> {
    let mut shared = Groups::<_, (&Failure, Vec<_>)>::default();
    for target in &plan.targets {
        if let Some(failure) = &target.failure {
            let key = (failure.side, &failure.place, &failure.message);
            shared.entry(key).or_insert_with(|| (failure, Vec::new())).1.push(&target.key);
        }
    }
    let entry = |(failure, targets): (&Failure, Vec<&TargetKey>)| {
        let (section, text) = match failure.side {
            FailingSide::New => (Section::Risks, Some("the baseline builds, and the new files do not")),
            FailingSide::Baseline => {
                (Section::UnseenChanges, Some("the baseline has this error, so nothing is compared"))
            }
            FailingSide::Both => (Section::OldErrors, None),
        };
        let remark = |text: &str| Remark { kind: RemarkKind::Tool, path: None, text: text.into(), span: failure.span };
        Entry {
            titles: vec![format!("{}: {}", failure.place, failure.message)],
            remarks: Vec::from_iter(text.map(remark)),
            span: failure.span,
            ..Entry::new(section, EntryKind::BrokenTarget, targets)
        }
    };
    shared.into_values().map(entry).collect()
}
