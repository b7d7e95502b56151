//! Reads pasted events or `kubectl describe pod`, and ties each failed pull to the images in the files.

use std::cmp::Reverse;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::diagnosis::resolved;
use super::wordings::{Topic, recognise};
use super::{Diagnosis, LivePod, Remark, Status, StepKind};
use crate::manifest::ImageRef;

/// The kubelet's messages about one image. Quotes are escaped in JSON and in logs.
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    let starts = "failed to (?:pull|inspect|pull and unpack) image|back-off pulling image|default image tag";
    Regex::new(&format!(r#"(?i)(?:{starts})\s+\\*"([^"\\]+)\\*"|image\s+\\*"([^"\\]+)\\*"\s+is not present"#))
        .expect("the pattern is valid")
});

/// One failed pull. The pasted text is not kept, since it can hold signed URLs and environment values.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// None when the text has an error but names no image.
    pub image: Option<String>,
    pub explanation: Remark,
    topic: Topic,
    /// Present if the event was read from a cluster.
    pub pod: Option<LivePod>,
}

/// How an image in the files relates to that of an event. Ordered from the closest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum ImageMatch {
    Same,
    BeforeRewrites,
    OtherVersion,
}

/// One event per image that failed, in the order of the text.
pub fn read_events(text: &str) -> Vec<Event> {
    let mut messages: IndexMap<&str, String> = IndexMap::new();
    for found in FAILURE.captures_iter(text) {
        let (Some(whole), Some(image)) = (found.get(0), found.get(1).or(found.get(2))) else { continue };
        let message = messages.entry(image.as_str()).or_default();
        message.extend(message_from(&text[whole.start()..]).flat_map(|line| [line.trim(), " "]));
    }
    for (image, reason) in waiting_containers(text) {
        messages.entry(image).or_default().push_str(reason);
    }
    if messages.is_empty() {
        return Vec::from_iter(explain(None, text));
    }
    let missing_secret = text.lines().find(|line| line.contains("some image pull secrets")).unwrap_or_default();
    let event = |(image, message): (&str, String)| {
        explain(Some(image), &(message + missing_secret)).unwrap_or_else(|| unexplained(image))
    };
    messages.into_iter().map(event).collect()
}

/// The first line, and those that a terminal or YAML wrapped it onto.
fn message_from(text: &str) -> impl Iterator<Item = &str> {
    let starts_another = |line: &str| {
        let first = line.split_whitespace().next().unwrap_or(":");
        let is_field = first.strip_suffix(':').is_some_and(|key| key.chars().all(char::is_alphanumeric));
        is_field || FAILURE.is_match(line) || line.contains("Warning ") || line.contains("Normal ")
    };
    let mut lines = text.lines();
    lines.next().into_iter().chain(lines.take(8).take_while(move |line| !starts_another(line)))
}

/// From `kubectl describe pod`, whose events may have expired: each `Image:` with a `Reason:` about pulling.
fn waiting_containers(text: &str) -> Vec<(&str, &str)> {
    let mut image = None;
    let fields = text.lines().filter_map(|line| line.trim().split_once(':'));
    let waiting = fields.filter_map(|(key, value)| {
        if key == "Image" {
            image = Some(value.trim());
        }
        (key == "Reason" && value.contains("Image")).then_some((image?, value))
    });
    waiting.collect()
}

fn explain(image: Option<&str>, message: &str) -> Option<Event> {
    // The image's own name must not be taken for a wording.
    let path = image.map(|image| ImageRef::split(image).repository());
    let is_name = |word: &&str| {
        image.is_some_and(|image| word.contains(&format!("\"{image}")))
            || path.as_ref().is_some_and(|path| word.contains(&format!("/{path}")))
    };
    let found = recognise(&message.split_whitespace().filter(|word| !is_name(word)).collect::<Vec<_>>().join(" "))?;
    let explanation = Remark::failed(format!("\"{}\" means that {}", found.phrase, found.wording.meaning));
    let (image, explanation) = (image.map(str::to_owned), explanation.with_fix(found.wording.fix));
    Some(Event { image, explanation, topic: found.topic, pod: None })
}

fn unexplained(image: &str) -> Event {
    let explanation = Remark::failed("the pull failed, in words that kubeloupe does not know");
    Event { image: Some(image.to_owned()), explanation, topic: Topic::Unknown, pod: None }
}

/// Adds each event as a step to the images that are most like its own. Returns the events that fit none.
pub fn attach_events<'a>(events: &'a [Event], diagnoses: &mut [Diagnosis]) -> Vec<&'a Event> {
    if events.is_empty() {
        return Vec::new();
    }
    let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (position, diagnosis) in diagnoses.iter().enumerate() {
        let [deployed, written] = [&diagnosis.value, &diagnosis.written].map(|it| ImageRef::split(it).full_name());
        if written != deployed {
            by_name.entry(written).or_default().push(position);
        }
        by_name.entry(deployed).or_default().push(position);
    }
    let (mut strays, mut attached) = (Vec::new(), FxHashMap::default());
    for event in events {
        let image = event.image.as_deref().unwrap_or_default();
        let candidates = by_name.get(&ImageRef::split(image).full_name()).filter(|_| event.image.is_some());
        let ranked: Vec<_> =
            candidates.into_iter().flatten().filter_map(|&at| Some((event.rank(image, &diagnoses[at])?, at))).collect();
        let Some(&(best, _)) = ranked.iter().min() else {
            strays.push(event);
            continue;
        };
        for (_, position) in ranked.into_iter().filter(|&(rank, _)| rank == best) {
            // The pods of an earlier rollout must not hide those of these files.
            let closest = attached.entry(position).or_insert(best.1);
            if best.1 <= *closest {
                *closest = best.1;
                event.attach(image, best.1, &mut diagnoses[position]);
            }
        }
    }
    strays
}

impl Event {
    /// Explains the first of `messages` that gives a cause.
    pub fn of_pod(image: &str, messages: &[&str], pod: LivePod) -> Self {
        let explained = || messages.iter().filter_map(|message| explain(Some(image), message));
        let event = explained().find(|event| event.topic != Topic::Unknown).or_else(|| explained().next());
        Self { pod: Some(pod), ..event.unwrap_or_else(|| unexplained(image)) }
    }

    /// A heading for an event that fits no image.
    pub fn stray_title(&self) -> String {
        match (&self.image, &self.pod) {
            (None, _) => "the error names no image".into(),
            (Some(image), None) => format!("{image} is not in these files"),
            (Some(image), Some(pod)) => format!("{image}, of {}, is not deployed there by these files", pod.title()),
        }
    }

    /// The lowest fits best: the workload that the pod is named after, and then the closest image.
    fn rank(&self, image: &str, diagnosis: &Diagnosis) -> Option<(Reverse<usize>, ImageMatch)> {
        let shared = self.pod.as_ref().map_or(Some(0), |pod| pod.name_shared_with(diagnosis))?;
        Some((Reverse(shared), likeness(image, diagnosis)?))
    }

    fn attach(&self, image: &str, likeness: ImageMatch, diagnosis: &mut Diagnosis) {
        let remarks = match likeness {
            ImageMatch::Same => vec![self.explanation.clone()],
            ImageMatch::BeforeRewrites if diagnosis.is_only_previewed => vec![
                Remark::failed(format!("the cluster still pulls {image}, since this rewrite is only a preview"))
                    .with_fix("write it to the files, and deploy them"),
            ],
            ImageMatch::BeforeRewrites => vec![
                Remark::failed(format!("the cluster pulls {image}, which is this image before its rewrites"))
                    .with_fix("deploy the target with its tool, rather than applying its files directly"),
            ],
            ImageMatch::OtherVersion => vec![
                Remark::suspect(format!("the cluster pulls {image}, and these files have another version"))
                    .with_fix("deploy these files, or look at the revision that the cluster has"),
                self.explanation.clone().at_worst(Status::Suspect),
            ],
        };
        let remarks = remarks.into_iter().map(Remark::even_if_served).chain(self.pod.as_ref().map(LivePod::remark));
        diagnosis.add(StepKind::Event, remarks.collect());
        if let Some(pod) = &self.pod {
            pod.correct(diagnosis);
        }
        if likeness == ImageMatch::Same && self.topic == Topic::Login {
            diagnosis.confirm_credential_doubts();
        }
    }
}

fn likeness(image: &str, diagnosis: &Diagnosis) -> Option<ImageMatch> {
    let [pulled, deployed, written] = [image, &diagnosis.value, &diagnosis.written].map(ImageRef::split);
    if resolved(pulled) == resolved(deployed) || diagnosis.awaits_tag && pulled.full_name() == deployed.full_name() {
        Some(ImageMatch::Same)
    } else if resolved(pulled) == resolved(written) {
        Some(ImageMatch::BeforeRewrites)
    } else {
        (pulled.full_name() == deployed.full_name()).then_some(ImageMatch::OtherVersion)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::pull::Verdict;
    use crate::analysis::pull::fixture::{diagnoses, pod, verdicts};

    fn phrases(text: &str) -> Vec<String> {
        let phrase = |event: &Event| event.explanation.text.split('"').nth(1).unwrap_or_default().to_owned();
        read_events(text)
            .iter()
            .map(|event| format!("{} {}", event.image.as_deref().unwrap_or("-"), phrase(event)))
            .collect()
    }

    #[test]
    fn each_failed_image_of_a_description_gets_its_own_cause() {
        let described = r#"
    Image:          fine:1
      Reason:       Completed
    Image:          old:1
      Reason:       ImagePullBackOff
Events:
  Normal   Pulled   1m  kubelet  Successfully pulled image "fine:1" in 1s
  Normal   BackOff  1m  kubelet  Back-off pulling image "a:1"
  Warning  Failed   1m  kubelet  Failed to pull image "a:1": failed to resolve reference
                                 "docker.io/library/a:1": pull access denied
  Warning  Failed   1m  kubelet  Container image "b:1" is not present with pull policy of Never
"#;
        assert_eq!(
            phrases(described),
            ["a:1 pull access denied", "b:1 pull policy of never", "old:1 imagepullbackoff"]
        );
    }

    #[test]
    fn json_and_bare_errors_are_read() {
        assert_eq!(phrases(r#""message": "Failed to pull image \"a:1\": manifest unknown""#), ["a:1 manifest unknown"]);
        assert_eq!(phrases("http: server gave HTTP response to HTTPS client"), ["- http response to https client"]);
        assert_eq!(phrases("Started container web"), [""; 0]);
    }

    #[test]
    fn a_name_is_not_taken_for_a_wording() {
        let said = "Failed to pull image \"acme/forbidden:1\": reading docker.io/acme/forbidden: manifest unknown";
        assert_eq!(phrases(said), ["acme/forbidden:1 manifest unknown"]);
    }

    #[test]
    fn a_pod_belongs_to_the_release_that_targets_its_namespace_and_leaves_the_tag_to_the_chart() {
        let mut found = diagnoses(
            "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: flux}, \
             spec: {targetNamespace: shop, values: {image: {repository: quay.io/a/web}}}}",
        );
        let (namespace, name, source) = ("shop".into(), "web-1".into(), crate::analysis::pull::SecretSource::Unread);
        let pod = LivePod { namespace, name, replicas: 1, platforms: Vec::new(), source, secrets: Vec::new() };
        assert_eq!(attach_events(&[Event::of_pod("quay.io/a/web:2", &["manifest unknown"], pod)], &mut found).len(), 0);
        assert_eq!(verdicts(&found), [Verdict::Fails]);
    }

    #[test]
    fn an_event_goes_to_the_closest_images() {
        let mut found = diagnoses(&pod("", &["web:1", "web:2", "db:1"]));
        let events = read_events("Back-off pulling image \"docker.io/library/web:2\"\nBack-off pulling image \"db:9\"");
        assert_eq!(attach_events(&events, &mut found).len(), 0);
        assert_eq!(verdicts(&found), [Verdict::Unverified, Verdict::Fails, Verdict::Suspect]);
    }
}
