//! Whether a repository has a manifest, and for which platforms.

use serde::Deserialize;
use sha2::{Digest, Sha256};
use ureq::http::{Method, StatusCode};

use super::http::Reply;
use super::session::Session;
use crate::analysis::pull::{Outcome, Platform, Request};
use crate::manifest::ImageRef;

pub(super) const ACCEPTED: &str = "application/vnd.oci.image.index.v1+json, \
    application/vnd.oci.image.manifest.v1+json, \
    application/vnd.docker.distribution.manifest.list.v2+json, \
    application/vnd.docker.distribution.manifest.v2+json, */*";

/// An index has `manifests`, and a single image a `config`.
#[derive(Deserialize)]
struct Manifest {
    manifests: Option<Vec<Descriptor>>,
    config: Option<Descriptor>,
}

#[derive(Deserialize)]
struct Descriptor {
    digest: String,
    platform: Option<BuiltFor>,
}

#[derive(Deserialize)]
struct BuiltFor {
    os: String,
    architecture: String,
    variant: Option<String>,
}

pub(super) fn look_up(
    session: &mut Session<'_>,
    request: &Request,
    platform: Option<&Platform>,
) -> Result<Outcome, Outcome> {
    let path = format!("manifests/{}", request.version);
    // Docker Hub counts each GET of a manifest as a pull, so the body is fetched only when it is needed.
    let mut reply = session.send(if platform.is_some() { &Method::GET } else { &Method::HEAD }, &path)?;
    let lacks_digest = reply.status == StatusCode::OK && stated_digest(&reply).is_none();
    if platform.is_none() && (lacks_digest || reply.status == StatusCode::METHOD_NOT_ALLOWED) {
        reply = session.send(&Method::GET, &path)?;
    }
    match reply.status {
        StatusCode::OK
            if reply.header("content-type").is_some_and(|media| media.contains("distribution.manifest.v1")) =>
        {
            Ok(Outcome::ObsoleteFormat)
        }
        StatusCode::OK => served(session, &reply, platform),
        StatusCode::NOT_FOUND => Ok(super::tags::what_is_missing(session, request)),
        _ => Err(reply.unexpected()),
    }
}

fn served(session: &mut Session<'_>, reply: &Reply, wanted: Option<&Platform>) -> Result<Outcome, Outcome> {
    let digest = match stated_digest(reply) {
        Some(digest) => digest.to_owned(),
        // Reading it keeps a web page from passing for an image.
        None => reply.json::<Manifest>("manifest").map(|_| format!("sha256:{:x}", Sha256::digest(&reply.body)))?,
    };
    if let Some(wanted) = wanted {
        let available = platforms(session, reply.json("manifest")?)?;
        if !available.iter().any(|built| wanted.runs(built)) {
            return Ok(Outcome::NoPlatform { wanted: wanted.clone(), available });
        }
    }
    Ok(Outcome::Served { digest, platform: wanted.cloned() })
}

fn stated_digest(reply: &Reply) -> Option<&str> {
    reply.header("docker-content-digest").filter(|digest| is_digest(digest))
}

fn is_digest(text: &str) -> bool {
    ImageRef::parse(&format!("image@{text}")).is_ok()
}

fn platforms(session: &mut Session<'_>, manifest: Manifest) -> Result<Vec<Platform>, Outcome> {
    let built: Vec<BuiltFor> = match (manifest.manifests, manifest.config) {
        (Some(images), _) => images.into_iter().filter_map(|image| image.platform).collect(),
        (None, Some(config)) if is_digest(&config.digest) => {
            let reply = session.send(&Method::GET, &format!("blobs/{}", config.digest))?;
            if reply.status != StatusCode::OK {
                return Err(reply.unexpected());
            }
            vec![reply.json("image configuration")?]
        }
        _ => return Err(Outcome::Unanswered("its manifest describes no image".into())),
    };
    // Attestations are listed as images of the platform `unknown/unknown`.
    let images = built.iter().filter(|built| built.os != "unknown");
    Ok(images.map(|built| Platform::new(&built.os, &built.architecture, built.variant.as_deref())).collect())
}
