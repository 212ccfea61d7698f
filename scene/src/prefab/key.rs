//! What an entity is called inside a prefab, and the UUID that follows from that in each instance.

use std::fmt;
use std::str::FromStr;

use sha1::{Digest, Sha1};
use smallvec::SmallVec;
use uuid::{Builder, Uuid};

/// Names a member of an instance: its UUID in the prefab, after that of each nested instance on the way to it. The
/// default names the instance's root. It displays as `root`, or as those UUIDs with slashes between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberKey(SmallVec<[Uuid; 1]>);

impl MemberKey {
    /// Whether it names the root.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Its UUIDs, outermost first.
    pub fn steps(&self) -> &[Uuid] {
        &self.0
    }

    /// The UUID that this member has in the instance whose root is `instance`.
    pub fn uuid_in(&self, instance: Uuid) -> Uuid {
        self.0.iter().fold(instance, |owner, &step| member_uuid(owner, step))
    }

    /// What the nested instance `owner` calls this member, if it is one of its.
    pub fn within(&self, owner: &Self) -> Option<Self> {
        self.0.strip_prefix(owner.steps()).map(|rest| rest.iter().copied().collect())
    }
}

impl FromIterator<Uuid> for MemberKey {
    fn from_iter<I: IntoIterator<Item = Uuid>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl fmt::Display for MemberKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.0.split_first() else { return f.write_str("root") };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|step| write!(f, "/{step}"))
    }
}

impl FromStr for MemberKey {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "root" { Ok(Self::default()) } else { text.split('/').map(Uuid::try_parse).collect() }
    }
}

/// The same as `Uuid::new_v5`, with a SHA-1 that uses the processor's instructions for it.
pub(super) fn member_uuid(owner: Uuid, step: Uuid) -> Uuid {
    let hash = Sha1::new().chain_update(owner.as_bytes()).chain_update(step.as_bytes()).finalize();
    Builder::from_sha1_bytes(*hash.first_chunk().expect("a SHA-1 has 20 bytes")).into_uuid()
}
