//! Many diagnoses at a glance.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Diagnosis, Verdict};

/// Positions in `diagnoses`, the worst first. Uses of one image with one verdict and cause form one group.
pub fn group(diagnoses: &[Diagnosis]) -> Vec<Vec<usize>> {
    let mut groups: IndexMap<_, Vec<usize>, FxBuildHasher> = IndexMap::default();
    for (position, diagnosis) in diagnoses.iter().enumerate() {
        let cause = diagnosis.cause().map(|cause| &cause.text);
        groups.entry((diagnosis.verdict(), &diagnosis.value, cause)).or_default().push(position);
    }
    groups.sort_by(|(verdict, value, _), _, (other_verdict, other_value, _), _| {
        (verdict, value).cmp(&(other_verdict, other_value))
    });
    groups.into_values().collect()
}

/// `2 failing`, `5 unverified` and so on, for each verdict that occurs.
pub fn tally(verdicts: &[Verdict]) -> impl Iterator<Item = (Verdict, String)> {
    Verdict::ALL.into_iter().filter_map(|verdict| {
        let number = verdicts.iter().filter(|&&given| given == verdict).count();
        let word = if verdict == Verdict::Fails { "failing" } else { verdict.name() };
        (number > 0).then(|| (verdict, format!("{number} {word}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::pull::fixture::{diagnoses, pod};

    #[test]
    fn like_uses_are_grouped_and_the_worst_come_first() {
        assert_eq!(group(&diagnoses(&pod("", &["a:1", "z:", "a:1"]))), [vec![1], vec![0, 2]]);
    }
}
