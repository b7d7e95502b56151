//! A loopback server that answers as a test tells it to, and remembers what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub const DIGEST: &str = "sha256:0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f";
const TLS_HANDSHAKE: u8 = 0x16;

pub struct Stub {
    pub address: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

#[derive(Clone, Debug)]
pub struct Asked {
    /// `GET /v2/…`
    pub line: String,
    pub authorization: Option<String>,
    pub body: String,
}

pub enum Say {
    Reply {
        status: u16,
        headers: Vec<String>,
        body: String,
    },
    /// A body that never ends, as fast as it is read.
    Flood,
    Nothing,
}

pub fn reply(status: u16, headers: &[&str], body: &str) -> Say {
    Say::Reply { status, headers: headers.iter().map(ToString::to_string).collect(), body: body.into() }
}

pub fn found(body: &str) -> Say {
    reply(200, &[&format!("docker-content-digest: {DIGEST}")], body)
}

/// Serves as the manifest of an image for linux/amd64, and as its configuration.
pub fn image() -> Say {
    found(&format!(r#"{{"config": {{"digest": "{DIGEST}"}}, "os": "linux", "architecture": "amd64"}}"#))
}

impl Stub {
    pub fn start(answer: impl Fn(&Asked) -> Say + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stub = Self { address: listener.local_addr().unwrap().to_string(), asked: Arc::default() };
        let log = stub.asked.clone();
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let say = read_request(&client).map_or(reply(400, &[], ""), |asked| {
                    log.lock().unwrap().push(asked.clone());
                    answer(&asked)
                });
                // A client that has seen enough hangs up.
                let _ = respond(&mut client, say);
            }
        });
        stub
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

fn read_request(client: &TcpStream) -> Option<Asked> {
    let mut reader = BufReader::new(client);
    reader.fill_buf().ok()?.first().filter(|&&byte| byte != TLS_HANDSHAKE)?;
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let authorization = head.iter().find_map(|line| line.strip_prefix("authorization: ")).map(str::to_owned);
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = std::io::read_to_string(reader.take(length.unwrap_or(0))).ok()?;
    Some(Asked { line: head.first()?.trim_end_matches(" HTTP/1.1").to_owned(), authorization, body })
}

fn respond(client: &mut TcpStream, say: Say) -> std::io::Result<()> {
    match say {
        Say::Reply { status, headers, body } => {
            let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
            let head = format!("HTTP/1.1 {status} Stub\r\nconnection: close\r\ncontent-length: {}\r\n", body.len());
            client.write_all(format!("{head}{headers}\r\n{body}").as_bytes())
        }
        Say::Flood => {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            std::io::copy(&mut std::io::repeat(b' '), client).map(drop)
        }
        Say::Nothing => std::io::copy(client, &mut std::io::sink()).map(drop),
    }
}
