//! Asks a running Bevy game for its types, over the Bevy Remote Protocol: JSON-RPC in plain HTTP.
//!
//! It talks to the one address that it is given. It follows no redirect and uses no proxy.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::check::abridged;
use crate::{GameTypes, TypesError};

/// Where a Bevy game listens unless it is told otherwise.
pub const BEVY_ADDRESS: &str = "127.0.0.1:15702";

const CONNECTING: Duration = Duration::from_secs(3);
/// A game answers between two frames, and one whose window is hidden may draw few.
const ANSWERING: Duration = Duration::from_secs(20);
/// How soon a cancel is noticed.
const WAKING: Duration = Duration::from_millis(100);
const METHOD_NOT_FOUND: i64 = -32601;

/// The type registry of the game at `address`, which is `host:port`, as text for [`GameTypes::parse`]. If the game
/// uses Skein, each component has its `default` too. An unchanged game gives the same text, so it can be committed.
pub fn fetch_bevy_registry(address: &str, is_cancelled: &dyn Fn() -> bool) -> Result<String, TypesError> {
    let fetched = host_and_port(address).and_then(|address| Game { address, is_cancelled }.registry());
    fetched.map_err(|cause| TypesError::Remote { address: address.to_owned(), cause })
}

fn host_and_port(address: &str) -> Result<&str, String> {
    let address = address.trim().trim_start_matches("http://").trim_end_matches('/');
    let is_host =
        |host: &str| !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:[]".contains(c));
    match address.rsplit_once(':') {
        Some((host, port)) if is_host(host) && port.parse::<u16>().is_ok() => Ok(address),
        _ => Err(format!("an address is a host and a port, such as {BEVY_ADDRESS}")),
    }
}

struct Game<'a> {
    address: &'a str,
    is_cancelled: &'a dyn Fn() -> bool,
}

impl Game<'_> {
    fn registry(&self) -> Result<String, String> {
        let mut reply = self.call("registry.schema")?;
        if reply["error"]["code"] == METHOD_NOT_FOUND {
            // Its name until Bevy 0.17.
            reply = self.call("bevy/registry/schema")?;
        }
        let Some(Value::Object(registry)) = reply.get_mut("result") else {
            return Err(format!("the game gave no registry: {}", abridged(&reply["error"]["message"])));
        };
        // A game without Skein has no defaults to give, which is no fault.
        let presets = self.call("skein/presets").unwrap_or_default();
        for (path, described) in registry.iter_mut() {
            let default = presets["result"][path].get("default").cloned();
            if let Some(described) = described.as_object_mut() {
                described.extend(default.map(|default| ("default".to_owned(), default)));
                // These come out of hash maps, in another order at each run.
                if let Some(Value::Array(traits)) = described.get_mut("reflectTypes") {
                    traits.sort_by_cached_key(Value::to_string);
                }
            }
        }
        if (self.is_cancelled)() {
            return Err("it was cancelled".to_owned());
        }
        let mut registry = reply["result"].take();
        registry.sort_all_objects();
        Ok(format!("{registry:#}\n"))
    }

    fn call(&self, method: &str) -> Result<Value, String> {
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": {}}).to_string();
        // In version 1.0 a reply is never in chunks, and ends with the connection.
        let headers =
            format!("Host: {}\r\nContent-Type: application/json\r\nContent-Length: {}", self.address, body.len());
        let mut stream = self.connect()?;
        let request = format!("POST / HTTP/1.0\r\n{headers}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).map_err(|error| error.to_string())?;

        let reply = self.read_reply(stream)?;
        let (head, body) = reply.split_once("\r\n\r\n").ok_or("what listens there does not speak HTTP")?;
        let status = head.lines().next().unwrap_or_default();
        if status.split(' ').nth(1) != Some("200") {
            return Err(format!("it answered {}, and not as a Bevy game does", abridged(&status.into())));
        }
        serde_json::from_str(body).map_err(|error| format!("its reply can't be read as JSON: {error}"))
    }

    fn connect(&self) -> Result<TcpStream, String> {
        let mut failure = "the host has no address".to_owned();
        for address in self.address.to_socket_addrs().map_err(|error| error.to_string())? {
            match TcpStream::connect_timeout(&address, CONNECTING) {
                Ok(stream) => return Ok(stream),
                Err(error) => failure = error.to_string(),
            }
        }
        Err(format!("{failure}. Is the game running, with SkeinPlugin or RemoteHttpPlugin?"))
    }

    fn read_reply(&self, mut stream: TcpStream) -> Result<String, String> {
        stream.set_read_timeout(Some(WAKING)).map_err(|error| error.to_string())?;
        let (mut reply, mut block, started) = (Vec::new(), [0; 1 << 16], Instant::now());
        loop {
            if (self.is_cancelled)() {
                return Err("it was cancelled".to_owned());
            }
            if started.elapsed() > ANSWERING {
                return Err(format!("it did not answer in {} seconds", ANSWERING.as_secs()));
            }
            match stream.read(&mut block) {
                Ok(0) => return String::from_utf8(reply).map_err(|_| "its reply is not text".to_owned()),
                Ok(length) => reply.extend(&block[..length]),
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                }
                Err(error) => return Err(error.to_string()),
            }
            if reply.len() as u64 > GameTypes::LARGEST_FILE {
                return Err(format!("its reply is too large: the limit is {} MiB", GameTypes::LARGEST_FILE >> 20));
            }
        }
    }
}
