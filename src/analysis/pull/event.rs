//! Reads pasted events or `kubectl describe pod`, and ties each failed pull to the images in the files.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::diagnosis::resolved;
use super::wordings::recognise;
use super::{Diagnosis, Remark, Stage, Status};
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
}

/// How an image in the files relates to that of an event. Ordered from the closest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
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
        return Vec::from_iter(explain(text).map(|explanation| Event { image: None, explanation }));
    }
    let missing_secret = text.lines().find(|line| line.contains("some image pull secrets")).unwrap_or_default();
    let events = messages.into_iter().map(|(image, message)| {
        // The image's own name must not be taken for a wording.
        let explanation = explain(&(message.replace(&format!("\"{image}"), "") + missing_secret));
        let unknown = || Remark::failed("the pull failed, in words that kubeloupe does not know");
        Event { image: Some(image.to_owned()), explanation: explanation.unwrap_or_else(unknown) }
    });
    events.collect()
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

fn explain(message: &str) -> Option<Remark> {
    let (wording, phrase) = recognise(message)?;
    Some(Remark::failed(format!("\"{phrase}\" means that {}", wording.meaning)).with_fix(wording.fix))
}

/// Adds each event as a step to the images that are most like its own. Returns the events that fit none.
pub fn attach_events<'a>(events: &'a [Event], diagnoses: &mut [Diagnosis]) -> Vec<&'a Event> {
    events.iter().filter(|event| event.attach(diagnoses).is_none()).collect()
}

impl Event {
    /// A heading for an event that fits no image.
    pub fn stray_title(&self) -> String {
        self.image.as_ref().map_or("the error names no image".into(), |image| format!("{image} is not in these files"))
    }

    fn attach(&self, diagnoses: &mut [Diagnosis]) -> Option<()> {
        let image = self.image.as_deref()?;
        let likenesses: Vec<_> = diagnoses.iter().map(|diagnosis| likeness(image, diagnosis)).collect();
        let closest = *likenesses.iter().flatten().min()?;
        let remark = match closest {
            Likeness::Same => self.explanation.clone(),
            Likeness::BeforeRewrites => {
                Remark::failed(format!("the cluster pulls {image}, which is this image before its rewrites"))
                    .with_fix("deploy the target with its tool, rather than applying its files directly")
            }
            Likeness::OtherVersion => {
                Remark::suspect(format!("the cluster pulls {image}, so the pod was not deployed from these very files"))
            }
        };
        let explanation =
            (closest == Likeness::OtherVersion).then(|| self.explanation.clone().at_worst(Status::Suspect));
        let remarks: Vec<_> = [remark].into_iter().chain(explanation).map(Remark::lasting).collect();
        for (diagnosis, _) in diagnoses.iter_mut().zip(likenesses).filter(|&(_, likeness)| likeness == Some(closest)) {
            diagnosis.add(Stage::Event, remarks.clone());
        }
        Some(())
    }
}

fn likeness(image: &str, diagnosis: &Diagnosis) -> Option<Likeness> {
    let [pulled, deployed, written] = [image, &diagnosis.value, &diagnosis.written].map(ImageRef::split);
    if resolved(pulled) == resolved(deployed) {
        Some(Likeness::Same)
    } else if resolved(pulled) == resolved(written) {
        Some(Likeness::BeforeRewrites)
    } else {
        (pulled.full_name() == deployed.full_name()).then_some(Likeness::OtherVersion)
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
    fn an_event_goes_to_the_closest_images() {
        let mut found = diagnoses(&pod("", &["web:1", "web:2", "db:1"]));
        let events = read_events("Back-off pulling image \"docker.io/library/web:2\"\nBack-off pulling image \"db:9\"");
        assert_eq!(attach_events(&events, &mut found).len(), 0);
        assert_eq!(verdicts(&found), [Verdict::Unverified, Verdict::Fails, Verdict::Suspect]);
    }
}
