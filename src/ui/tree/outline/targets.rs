//! The tree by target: environments, the targets that each target declares, and their objects.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Builder, MOST_SHOWN_AT_FIRST, objects_of};
use crate::deploy::TargetKey;
use crate::ui::tree::line::Content;

/// The positions of the targets that each target declares.
type Children = FxHashMap<TargetKey, Vec<usize>>;

impl Builder<'_> {
    pub(super) fn by_target(&mut self) {
        let model = self.model;
        let targets = || model.snapshot.built.iter().map(|built| &built.target).enumerate();
        let environments: FxHashMap<_, _> = targets().map(|(_, target)| (target.key(), &target.environment)).collect();
        let (mut tops, mut children) = (IndexMap::<_, Vec<_>>::new(), Children::default());
        for (position, target) in targets() {
            match target.parent.as_ref().filter(|parent| environments.get(*parent) == Some(&&target.environment)) {
                Some(parent) => children.entry(parent.clone()).or_default().push(position),
                None => tops.entry(target.environment.clone()).or_default().push((position, model.target_name(target))),
            }
        }
        tops.sort_by_cached_key(|environment, _| environment.is_none());
        for (environment, targets) in tops {
            let targets: Vec<_> = targets.iter().map(|(position, name)| (*position, name.as_str())).collect();
            let fill = |builder: &mut Self| match targets.len() > MOST_SHOWN_AT_FIRST {
                true => builder.folders(&targets, &children),
                false => targets.iter().for_each(|&(position, name)| builder.target(position, name, &children)),
            };
            let Some(environment) = environment else {
                fill(self);
                continue;
            };
            if let Some(line) = self.group(environment.clone(), Content::Environment(environment), false, fill) {
                line.starts_open = true;
            }
        }
    }

    /// Nests targets by what is left of their paths. A folder with a single entry shares that entry's line.
    fn folders(&mut self, targets: &[(usize, &str)], children: &Children) {
        let mut by_folder = IndexMap::<_, Vec<_>>::new();
        for &(position, name) in targets {
            let is_path = self.model.snapshot.built[position].target.spec.is_none();
            let folder = name.split_once('/').filter(|_| is_path).map(|(folder, _)| folder);
            by_folder.entry(folder.ok_or(position)).or_default().push((position, name));
        }
        for inside in by_folder.into_values() {
            let (position, first) = inside[0];
            let is_shared = |&end: &usize| inside.iter().all(|(_, name)| name.starts_with(&first[..=end]));
            match first.rmatch_indices('/').map(|(end, _)| end).find(is_shared).filter(|_| inside.len() > 1) {
                None => self.target(position, first, children),
                Some(end) => {
                    let rest: Vec<_> = inside.iter().map(|&(position, name)| (position, &name[end + 1..])).collect();
                    let folder = Content::Folder { name: first[..end].into(), targets: rest.len() };
                    let is_outermost = self.parents.is_empty();
                    if let Some(line) =
                        self.group(&first[..end], folder, false, |builder| builder.folders(&rest, children))
                    {
                        line.starts_open &= is_outermost;
                    }
                }
            }
        }
    }

    fn target(&mut self, position: usize, name: &str, children: &Children) {
        let model = self.model;
        let target = &model.snapshot.built[position].target;
        let declared = children.get(&target.key()).map_or(&[][..], Vec::as_slice);
        let list_objects = |builder: &mut Self| {
            for copy in objects_of(model, position) {
                builder.object_with_sites(&[copy]);
            }
        };
        let is_match = self.matches(|| model.target_title(target));
        let line = self.group(&target.id, Content::Target { position, name: name.into() }, is_match, |builder| {
            if declared.is_empty() {
                return list_objects(builder);
            }
            for &child in declared {
                builder.target(child, &model.target_name(&model.snapshot.built[child].target), children);
            }
            builder.folded_group("Objects", Content::Section("Objects"), false, list_objects);
        });
        if let Some(line) = line {
            // A target that only declares one chart stays folded, like any other application.
            line.starts_open = declared.len() > 1 || target.parent.is_none() && !declared.is_empty();
            line.starts_open |= model.snapshot.built.len() == 1;
        }
    }
}
