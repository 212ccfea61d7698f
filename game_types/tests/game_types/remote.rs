//! Fetching, from a mock of a game that each test starts on a port of its own.

use std::net::TcpListener;

use maquette_game_types::{GameTypes, fetch_bevy_registry};
use serde_json::{Value, json};

use crate::bevy::registry;
use crate::mock_game::{mock, ok};

fn not_found() -> String {
    ok(json!({"error": {"code": -32601, "message": "no such method"}}))
}

fn fetch(address: &str) -> Result<String, String> {
    fetch_bevy_registry(address, &|| false).map_err(|error| error.to_string())
}

#[test]
fn a_game_with_skein_gives_its_defaults_too() {
    let address = mock(|method| match method {
        "registry.schema" => ok(json!({"result": registry()})),
        "skein/presets" => ok(json!({"result": {"game::Foe": {"default": {"hp": 50, "team": "Blue"}}}})),
        _ => not_found(),
    });
    let types = GameTypes::parse(&fetch(&format!("http://{address}/")).unwrap(), "").unwrap();
    let foe = &types.components[0];
    assert_eq!(foe.default_value().to_json()["hp"], 50);
    assert_eq!(foe.parse_json(json!({"hp": 1})).unwrap().to_json()["team"], "Blue");
}

#[test]
fn an_older_game_without_skein_gives_the_same_text_in_whatever_order_it_answers() {
    let older = |registry: Value| {
        mock(move |method| if method == "bevy/registry/schema" { ok(json!({"result": registry})) } else { not_found() })
    };
    let mut shuffled: Value = registry().as_object().unwrap().clone().into_iter().rev().collect();
    shuffled["game::Marker"]["reflectTypes"] = json!(["Component", "Default"]);
    assert_eq!(fetch(&older(registry())).unwrap(), fetch(&older(shuffled)).unwrap());
}

#[test]
fn what_is_no_game_is_told_apart() {
    let vast = format!("HTTP/1.0 200 OK\r\n\r\n{}", " ".repeat(GameTypes::LARGEST_FILE as usize));
    let cases = [
        (not_found(), "no such method"),
        (ok(json!([1])), "no registry"),
        ("HTTP/1.0 302 Found\r\nLocation: /moved\r\n\r\n".to_owned(), "302 Found"),
        ("HTTP/1.0 200 OK\r\n\r\n{\"result\": ".to_owned(), "JSON"),
        ("hello".to_owned(), "does not speak HTTP"),
        (vast, "too large"),
    ];
    for (reply, cause) in cases {
        let error = fetch(&mock(move |_| reply.clone())).unwrap_err();
        assert!(error.contains(cause), "{error} should say: {cause}");
    }
    assert!(fetch("no address").unwrap_err().contains("a host and a port"));
}

#[test]
fn waiting_for_a_silent_game_can_be_cancelled() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let asked = std::cell::Cell::new(0);
    let is_cancelled = || asked.replace(asked.get() + 1) > 1;
    let error = fetch_bevy_registry(&silent.local_addr().unwrap().to_string(), &is_cancelled).unwrap_err();
    assert!(error.to_string().contains("cancelled"), "{error}");
}
