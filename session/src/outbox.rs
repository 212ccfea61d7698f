//! What the session has to say to its host, until the host collects it.

use crate::{EditorSession, Notice, Request};

#[derive(Default)]
pub(crate) struct Outbox {
    notices: Vec<Notice>,
    requests: Vec<Request>,
}

impl Outbox {
    pub fn tell(&mut self, notice: Notice) {
        self.notices.push(notice);
    }
}

impl EditorSession {
    /// Hands over what the user should be told.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.outbox.notices)
    }

    /// Hands over what only the host can do.
    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.outbox.requests)
    }

    pub(crate) fn request(&mut self, request: Request) {
        self.outbox.requests.push(request);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Severity;

    #[test]
    fn notices_and_requests_are_handed_over_once_and_in_order() {
        let mut session = EditorSession::default();
        session.notify(Severity::Info, "first");
        session.request(Request::Copy("text".to_owned()));
        session.notify(Severity::Error, "second");

        let texts: Vec<_> = session.take_notices().into_iter().map(|notice| notice.text).collect();
        assert_eq!(texts, ["first", "second"]);
        assert_eq!(session.take_requests(), [Request::Copy("text".to_owned())]);
        assert!(session.take_notices().is_empty() && session.take_requests().is_empty());
    }
}
