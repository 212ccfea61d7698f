//! Running the editor and git in a test's own folder.

use std::path::Path;
use std::process::Command;

use crate::driver::program;

pub trait Workplace {
    fn folder(&self) -> &Path;

    fn run(&self, arguments: &[&str]) -> (i32, String) {
        outcome(isolated(&mut program(self.folder()), self.folder()).args(arguments))
    }

    fn try_git(&self, arguments: &str) -> (i32, String) {
        outcome(isolated(&mut Command::new("git"), self.folder()).args(arguments.split(' ')))
    }

    #[track_caller]
    fn git(&self, arguments: &str) -> String {
        let (status, text) = self.try_git(arguments);
        assert_eq!(status, 0, "git {arguments}: {text}");
        text
    }
}

/// The exit status, and all that was printed.
pub fn outcome(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// Keeps git away from the user's settings, and from any repository that the tests are run in.
pub fn isolated<'a>(command: &'a mut Command, folder: &Path) -> &'a mut Command {
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
        command.env_remove(name);
    }
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    command.env("GIT_CONFIG_GLOBAL", folder.join("no-config")).env("GIT_CONFIG_NOSYSTEM", "1").env("LC_ALL", "C");
    command.env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap()).current_dir(folder)
}
