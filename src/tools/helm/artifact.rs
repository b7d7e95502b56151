//! The charts that a release downloads.

use smol_str::SmolStr;

use super::chart::Charts;
use super::{ChartSource, Release, RemoteChart};
use crate::source::Span;
use crate::tools::Programs;
use crate::yaml::{Documents, Node};

impl Release {
    /// Its chart if that is remote, or else the remote dependencies of the user's own. Each has the place of its version.
    pub fn downloads(&self, documents: &dyn Documents, programs: &dyn Programs) -> Vec<(RemoteChart, Span)> {
        match &self.chart {
            ChartSource::Remote(chart) => vec![(chart.clone(), self.version_span.or(self.span))],
            local => Charts::outline(local, documents, programs).map(|charts| charts.downloads).unwrap_or_default(),
        }
    }
}

impl RemoteChart {
    /// From the `spec` of Flux's OCIRepository, with the place of its version or else of its address.
    pub fn of_oci_repository(spec: &Node) -> (Self, Span) {
        let pinned = ["digest", "semver", "tag"]
            .iter()
            .find_map(|key| spec.get("ref")?.get(key).filter(|it| it.text().is_some()));
        let (url, version) = (spec.text_of("url").unwrap_or_default(), pinned.and_then(Node::text).unwrap_or("latest"));
        let chart = Self::Repository { url: url.into(), name: SmolStr::default(), version: version.into() };
        (chart, pinned.or(spec.get("url")).unwrap_or(spec).span)
    }

    /// As a registry knows it, such as `ghcr.io/acme/charts/web:1.2.0`. None for a chart that is in no registry.
    ///
    /// It has no tag if the version is a range.
    pub fn oci_reference(&self) -> Option<String> {
        let Self::Repository { url, name, version } = self else { return None };
        let base = url.strip_prefix("oci://")?.trim_end_matches('/');
        let login_end = base.split('/').next().and_then(|host| host.rfind('@')).map_or(0, |at| at + 1);
        let repository = [&base[login_end..], if name.is_empty() { "" } else { "/" }, name].concat();
        let is_tag = version.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c));
        let is_exact = semver::Version::parse(version.trim_start_matches('v')).is_ok();
        // Helm reads `1.2` as a range, while an address of its own comes with a tag.
        let is_range = !is_exact && (!name.is_empty() || version.split('.').any(|part| matches!(part, "x" | "X")));
        Some(if version.starts_with("sha256:") {
            format!("{repository}@{version}")
        } else if version.contains("${") || is_tag && !is_range && !version.is_empty() {
            // A tag cannot hold a `+`, so Helm pushes it as `_`.
            format!("{repository}:{}", version.replace('+', "_"))
        } else {
            repository
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_exact_version_becomes_a_tag() {
        for (url, name, version, expected) in [
            ("oci://a.test/charts/", "web", "v1.2.0+b", Some("a.test/charts/web:v1.2.0_b")),
            ("oci://a.test/charts", "web", "1.2", Some("a.test/charts/web")),
            ("oci://me:pw@a.test/web", "", "stable", Some("a.test/web:stable")),
            ("oci://a.test/web", "", "1.x", Some("a.test/web")),
            ("oci://a.test/web", "", ">=1.0.0", Some("a.test/web")),
            ("oci://a.test/web", "", "sha256:ab", Some("a.test/web@sha256:ab")),
            ("https://a.test", "web", "1.2.0", None),
        ] {
            let chart = RemoteChart::Repository { url: url.into(), name: name.into(), version: version.into() };
            assert_eq!(chart.oci_reference().as_deref(), expected);
        }
    }
}
