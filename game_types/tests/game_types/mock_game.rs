//! A mock of a running game, on a port of its own. The editor's tests use this file too.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::Value;

/// Answers each request with the HTTP that `answer` gives for its method. Returns its address.
pub fn mock(answer: impl Fn(&str) -> String + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let headers =
                Vec::from_iter(reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
            let length = headers.iter().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap();
            let request: Value = serde_json::from_reader(reader.take(length.parse().unwrap())).unwrap();
            // The other end may have given up.
            _ = stream.write_all(answer(request["method"].as_str().unwrap()).as_bytes());
        }
    });
    address
}

pub fn ok(body: Value) -> String {
    format!("HTTP/1.0 200 OK\r\ncontent-type: application/json\r\n\r\n{body}")
}
