//! A recipe written down for all the targets that are shown.
//!
//! The recipe becomes goals, such as one image's new value in one target. Each goal is tried on the line that sets the
//! value, and else as an entry or a patch for its target alone. No edit is trusted: every target is built again from the
//! edited texts, and the edits are kept only if they reach their goals and change nothing else.

mod attempt;
mod chart_values;
mod effects;
mod goals;
mod listed_charts;
mod obstacle;
mod proof;
mod scope;
mod search;
mod unseen_entries;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

pub use self::effects::{Effect, EffectKind, Effects};
use self::goals::{Goal, Goals, Wanted, object_at};
use self::listed_charts::ListedCharts;
use self::obstacle::Obstacle;
use self::proof::Proof;
use self::scope::{WriteScope, is_broken};
use self::search::Search;
use self::unseen_entries::{entries_of_application, has_entry_to_rewrite};
use super::chart_entries::is_of_post_renderer_entry;
use super::images::RenderedReleases;
use super::{Built, CONFIG_FILE, Coverage, Settings, Snapshot};
use crate::deploy::{
    Miss, Mode, TargetKey, TargetKind, Writes, drop_encrypted, follow_with, halves, identity_caveats, write_recipe,
};
use crate::rewrite::{ImageRules, Recipe, RuleKind};
use crate::source::{FileUpdate, map_in_turn};

/// How many images or objects a sentence names.
const SUBJECTS_NAMED: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct RecipeWrite {
    pub updates: Vec<FileUpdate>,
    /// Sentences on what the recipe asks for and the updates do not give, each with its reason and the way round.
    pub left: Vec<String>,
    /// What else the user should know.
    pub caveats: Vec<String>,
    pub effects: Effects,
}

/// The rules that are written together. Each speaks of names as they were, so those that change names come last.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Images,
    ChartAddresses,
    Replicas,
    Rest,
}

impl Pass {
    fn of(kind: RuleKind) -> Self {
        match kind {
            RuleKind::Image | RuleKind::Registry => Self::Images,
            RuleKind::Replicas => Self::Replicas,
            _ => Self::Rest,
        }
    }
}

impl Snapshot {
    /// The files that make the shown targets deploy what the recipe previews. The error is a sentence for the user.
    pub fn write_recipe(&self) -> Result<RecipeWrite, String> {
        // A write at the origins must know every other target that reads them.
        if self.settings.coverage == Coverage::FoundTargets && self.only_target_to_write().is_none() {
            let whole = Settings { coverage: Coverage::default(), ..(*self.settings).clone() };
            return self.derive(whole, &[]).map_err(|error| error.to_string())?.write_recipe();
        }
        let plain =
            Settings { recipe: Recipe::default(), saved_recipes: Vec::new(), mode: None, ..(*self.settings).clone() };
        let before = self.derive(plain, &[]).map_err(|error| error.to_string())?;
        let mut write = match self.only_target_to_write() {
            Some(built) => self.write_one(built, &before)?,
            None => self.write_all(&before)?,
        };
        let masker = self.masker();
        for sentence in write.left.iter_mut().chain(&mut write.caveats) {
            *sentence = masker.text(sentence).into_owned();
        }
        Ok(write)
    }

    /// The target that takes the recipe in its own files, because it is the only one or was chosen.
    ///
    /// The targets that it declares do not count if they show nothing and have no `images` entry, nor do the releases of
    /// a kustomization.
    pub fn only_target_to_write(&self) -> Option<&Built> {
        let mut found = self.built.iter().filter(|built| built.target.spec.is_none());
        let only = found.next().filter(|_| found.next().is_none() && self.settings.environment.is_none())?;
        let counts = |other: &Built| {
            let is_release = only.target.kind == TargetKind::Kustomize && other.target.kind == TargetKind::Helm;
            let has_entries = only.target.kind == TargetKind::Files && entries_of_application(other).next().is_some();
            has_entries || other.target.spec.is_some() && !is_release && goals::objects_of(other).next().is_some()
        };
        let is_alone = !self.built.iter().any(|other| counts(other)) && !self.settings.tools.moves_charts;
        (is_alone && !self.changes_images_of_release()).then_some(only)
    }

    /// Whether the recipe has only image rules, and changes what a found target's release renders, or the values of a
    /// chart that it inflates and that is not rendered. No entry of a kustomization is seen to reach such an image.
    pub fn changes_images_of_release(&self) -> bool {
        let rules = ImageRules::new(self.recipe.iter());
        let is_changed = |release: &&Arc<Built>| {
            let mut changes = release.build.objects.iter().flat_map(|object| object.changes());
            release.target.kind == TargetKind::Helm
                && (changes.any(|change| change.cause.rule.is_some()) || has_entry_to_rewrite(release, &rules))
        };
        let is_found =
            |key: &TargetKey| self.built.iter().any(|it| it.target.spec.is_none() && it.target.key() == *key);
        let has_changed_values = |built: &Arc<Built>| {
            let values = built.unrendered_values();
            let mut images = values.indexes().flat_map(|index| values.sites(index).images());
            built.target.kind == TargetKind::Kustomize && images.any(|site| rules.apply(&site.value) != site.value)
        };
        let mut parents = self.built.iter().filter(is_changed).filter_map(|release| release.target.parent.as_ref());
        self.recipe.rules.iter().all(|rule| Pass::of(rule.kind()) == Pass::Images)
            && (parents.any(is_found) || self.built.iter().any(has_changed_values))
    }

    fn write_one(&self, built: &Built, before: &Self) -> Result<RecipeWrite, String> {
        let Writes { mut updates, mut caveats } = write_recipe(&self.request_of(built), &built.build)?;
        updates.retain(FileUpdate::changes_something);
        let mut left = drop_encrypted(&mut updates, |path| self.label(path));
        if built.target.kind == TargetKind::Helm {
            left.append(&mut caveats);
        }
        let after = WriteScope::new(before).after(&updates)?;
        Ok(RecipeWrite { updates, left, caveats, effects: Effects::between(before, &after, self.missed(|_, _| true)) })
    }

    fn write_all(&self, before: &Self) -> Result<RecipeWrite, String> {
        if self.settings.mode == Some(Mode::Skaffold) {
            return Err(
                "Skaffold rewrites as it deploys, so there is nothing to write; leave out `--as skaffold`".into()
            );
        }
        if self.workspace_findings.iter().any(|it| it.is_error() && it.span.file.path() == self.config_path) {
            return Err("nothing is written while the configuration has a fault".into());
        }
        let (mut write, mut caveats, mut used_rules) = (RecipeWrite::default(), IndexSet::new(), Vec::new());
        let has_pass = |pass| match pass {
            Pass::ChartAddresses => self.settings.tools.moves_charts,
            pass => self.recipe.rules.iter().any(|rule| Pass::of(rule.kind()) == pass),
        };
        let mut current = before.clone();
        for pass in
            [Pass::Images, Pass::ChartAddresses, Pass::Replicas, Pass::Rest].into_iter().filter(|&it| has_pass(it))
        {
            let scope = WriteScope::new(&current);
            let found = match pass {
                Pass::Images => Goals::of_images(&scope, &self.recipe, self.settings.mode),
                Pass::ChartAddresses => Goals::of_chart_addresses(&scope, &self.recipe),
                pass => Goals::of_rules(&scope, &self.recipe, self.settings.mode, |kind| Pass::of(kind) == pass),
            };
            let proof = Proof::new(&scope, &found.goals);
            let proof = if pass == Pass::ChartAddresses { proof.without_remote_charts() } else { proof };
            let outcome = Search::new(&scope, &found.goals).run(&proof)?;
            write.left.extend(left_sentences(&scope, &found.goals, outcome.left));
            if !found.artifacts.is_empty() {
                let why = "Skaffold finds its artifacts by their names, and `--default-repo` moves them";
                caveats.insert(left_sentence(&found.artifacts, why));
            }
            used_rules.extend(found.used_rules);
            for update in outcome.updates {
                follow_with(&mut write.updates, update);
            }
            if pass == Pass::Rest {
                caveats.extend(self.built.iter().flat_map(|it| identity_caveats(&it.build, it.discovery())));
                caveats.extend(effects::lost_references(&current, &outcome.after));
            }
            current = outcome.after;
        }
        if self.settings.tools.moves_charts {
            let listed = ListedCharts::moved(&WriteScope::new(&current), &ImageRules::new(self.recipe.iter()));
            for (file, obstacle) in listed.left {
                let subject = format!("a chart's address in {}", self.label(file.path()));
                write.left.push(left_sentence(&[subject].into(), &obstacle.explanation(&current)));
            }
            listed.updates.into_iter().for_each(|update| follow_with(&mut write.updates, update));
            caveats.extend(listed.caveats);
            used_rules.extend(listed.used_rules);
        }
        write.left.extend(unbuilt_sentences(before));
        let can_match_nothing =
            [RuleKind::Image, RuleKind::Registry, RuleKind::Rename, RuleKind::Replicas, RuleKind::Var];
        let unused = self
            .recipe
            .iter()
            .filter(|(id, rule)| can_match_nothing.contains(&rule.kind()) && !used_rules.contains(id));
        caveats.extend(unused.map(|(_, rule)| format!("`{rule}` matches nothing that was seen.")));
        let rendered = RenderedReleases::of(self);
        let missed = self.missed(|built, miss| {
            !rendered.settles(built, miss) && !is_of_post_renderer_entry(&miss.path) && stays(built, miss, &current)
        });
        write.effects = Effects::between(before, &current, missed);
        write.caveats = caveats.into_iter().collect();
        Ok(write)
    }

    /// The fields that the recipe's preview does not reach, each line once.
    fn missed(&self, counts: impl Fn(&Built, &Miss) -> bool) -> Vec<Effect> {
        map_in_turn(&self.built, |built| _ = built.misses());
        let misses = self.built.iter().flat_map(|built| {
            let counts = &counts;
            built.misses().iter().filter(move |miss| miss.cause.rule.is_some() && counts(built, miss))
        });
        let findings: IndexMap<_, _> =
            misses.map(|miss| ((miss.finding.span, &miss.expected), miss.finding.clone())).collect();
        let masked = self.masker().findings(findings.into_values().collect());
        let effect = |finding: &crate::source::Finding| Effect {
            kind: EffectKind::Missed,
            subject: finding.message.clone(),
            place: self.place(finding.span),
        };
        masked.iter().map(|finding| effect(finding)).collect()
    }
}

/// Whether a field that the preview misses is still unchanged `after` the write, which reaches more than an overlay does.
fn stays(preview: &Built, miss: &Miss, after: &Snapshot) -> bool {
    let object = &preview.build.objects[miss.object.0];
    let written = after.find(&preview.target.key()).and_then(|built| built.build.objects.get(miss.object.0));
    let text = written.filter(|it| it.kind() == object.kind()).and_then(|it| it.root().at(&miss.path)?.text());
    let previewed = object.root().at(&miss.path).and_then(|node| node.text());
    text.is_none_or(|text| Some(text) == previewed || !text.contains(halves(&miss.expected).0))
}

/// One sentence for each obstacle.
fn left_sentences(scope: &WriteScope<'_>, goals: &[Goal], left: Vec<(usize, Obstacle)>) -> Vec<String> {
    let mut by_obstacle = IndexMap::<_, IndexSet<_>>::new();
    for (goal, obstacle) in left {
        let built = scope.built(goals[goal].target);
        let subject = match &goals[goal].wanted {
            Wanted::Fields { image: Some(image), .. } => format!("`{}` in {}", image.old, built.target.key()),
            Wanted::Fields { object, .. } => {
                let object = object_at(built, *object);
                format!("{} {} in {}", object.kind(), object.display_name(), built.target.key())
            }
            Wanted::Entries { file, .. } => format!("`images` of {}", scope.snapshot.label(file.path())),
            Wanted::Objects { .. } => built.target.key().to_string(),
        };
        by_obstacle.entry(obstacle).or_default().insert(subject);
    }
    by_obstacle
        .iter()
        .map(|(obstacle, subjects)| left_sentence(subjects, &obstacle.explanation(scope.snapshot)))
        .collect()
}

fn unbuilt_sentences(snapshot: &Snapshot) -> Vec<String> {
    let (mut targets, mut files) = (IndexSet::new(), IndexSet::new());
    for built in &snapshot.built {
        if is_broken(built) {
            targets.insert(built.target.key().to_string());
        } else {
            let errors = built.build.findings.iter().filter(|finding| finding.is_error());
            files.extend(errors.map(|error| snapshot.label(error.span.file.path())));
        }
    }
    let groups = [(targets, "a target must build first"), (files, "a file must have no error")];
    let filled = groups.iter().filter(|(subjects, _)| !subjects.is_empty());
    filled
        .map(|(subjects, why)| left_sentence(subjects, &format!("{why}; mend it, or `ignore` it in {CONFIG_FILE}")))
        .collect()
}

fn left_sentence(subjects: &IndexSet<String>, why: &str) -> String {
    let mut named = subjects.iter().take(SUBJECTS_NAMED).cloned().collect::<Vec<_>>().join(", ");
    if subjects.len() > SUBJECTS_NAMED {
        named += &format!(" and {} more", subjects.len() - SUBJECTS_NAMED);
    }
    format!("{named} {}: {why}.", if subjects.len() == 1 { "is left as it is" } else { "are left as they are" })
}
