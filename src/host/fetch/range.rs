//! Ranges of versions as Flux and Argo CD write them for git tags.

use semver::{Version, VersionReq};

/// The tag with the highest version in the range. None if there is none, or if this is no range.
pub fn best_tag<'a>(range: &str, tags: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let alternatives: Vec<_> = range.split("||").map(Alternative::parse).collect::<Option<_>>()?;
    let versions = tags.filter_map(|tag| Some((version_of(tag)?, tag)));
    versions.filter(|(version, _)| alternatives.iter().any(|it| it.admits(version))).max().map(|(_, tag)| tag)
}

/// Whether it is written as only a range is.
pub fn is_range(text: &str) -> bool {
    text.contains(['*', '^', '~', '<', '>', '=', '|', ' '])
        || text.split('.').skip(1).any(|it| it.eq_ignore_ascii_case("x"))
}

/// `v1.2` counts as 1.2.0.
pub fn version_of(tag: &str) -> Option<Version> {
    let text = tag.strip_prefix('v').unwrap_or(tag);
    let (numbers, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let zeros = ".0".repeat(2_usize.saturating_sub(numbers.matches('.').count()));
    Version::parse(&format!("{numbers}{zeros}{rest}")).ok()
}

#[derive(Default)]
struct Alternative {
    required: Vec<VersionReq>,
    excluded: Vec<VersionReq>,
    /// Naming any prerelease lets all of them in.
    takes_prereleases: bool,
}

impl Alternative {
    fn parse(text: &str) -> Option<Self> {
        let text = match text.split_once(" - ") {
            Some((from, to)) => format!(">={from} <={to}"),
            None => text.replace(',', " "),
        };
        let mut alternative = Self { takes_prereleases: text.contains('-'), ..Self::default() };
        let mut words = text.split_whitespace();
        while let Some(word) = words.next() {
            let (operator, version) = word.split_at(word.find(|c| !"<>=!~^".contains(c)).unwrap_or(word.len()));
            let version = if version.is_empty() { words.next()? } else { version }.trim_start_matches('v');
            let requirement = |operator: &str| match version {
                "*" | "x" | "X" => Some(VersionReq::STAR),
                _ => VersionReq::parse(&format!("{operator}{version}")).ok(),
            };
            match operator {
                "!=" => alternative.excluded.push(requirement("=")?),
                "" => alternative.required.push(requirement("=")?),
                "~>" => alternative.required.push(requirement("~")?),
                _ => alternative.required.push(requirement(operator)?),
            }
        }
        Some(alternative)
    }

    fn admits(&self, version: &Version) -> bool {
        if !version.pre.is_empty() && !self.takes_prereleases {
            return false;
        }
        // The crate compares a prerelease only with a bound that has the same numbers.
        let release = Version::new(version.major, version.minor, version.patch);
        let meets = |requirement: &VersionReq| {
            let is_named = requirement.comparators.iter().any(|bound| {
                (bound.major, bound.minor, bound.patch) == (version.major, Some(version.minor), Some(version.patch))
                    && !bound.pre.is_empty()
            });
            requirement.matches(if is_named { version } else { &release })
        };
        self.required.iter().all(meets) && !self.excluded.iter().any(meets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_tag_in_the_range_wins() {
        let tags = ["v1.0.0", "v1.2", "1.2.5", "v1.10.0", "v2.0.0", "v2.1.0-rc.1", "nightly"];
        let cases = [
            ("*", "v2.0.0"),
            ("1.x", "v1.10.0"),
            ("1.2.*", "1.2.5"),
            ("~1.2", "1.2.5"),
            ("^v1.0.0", "v1.10.0"),
            (">= 1.0.0, <1.2.5", "v1.2"),
            (">=1.0.0 <2 !=1.10.0", "1.2.5"),
            ("1.0 - 1.2", "1.2.5"),
            ("<1.1 || >5", "v1.0.0"),
            ("=1.0.0", "v1.0.0"),
            (">=1.0.0-0", "v2.1.0-rc.1"),
            (">3", ""),
            ("> nightly", ""),
        ];
        for (range, best) in cases {
            assert!(is_range(range), "{range}");
            assert_eq!(best_tag(range, tags.into_iter()).unwrap_or_default(), best, "{range}");
        }
        assert_eq!(["main", "v1.2.3", "x", "1234567"].map(is_range), [false; 4]);
    }
}
