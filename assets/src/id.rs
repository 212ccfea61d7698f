//! How an asset is named: by a UUID in scenes, and by a file and an item on disk.

use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use uuid::Uuid;

/// The stable name of an asset. The default is the nil id, which names nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetId(Uuid);

impl AssetId {
    /// Names nothing.
    pub const NIL: Self = Self(Uuid::nil());
    /// The built-in mesh that stands in for a missing one: a magenta cube of side 1.
    pub const PLACEHOLDER_MESH: Self = Self::built_in(0xfe);
    /// The built-in material of [`Self::PLACEHOLDER_MESH`].
    pub const PLACEHOLDER_MATERIAL: Self = Self::built_in(0xff);
    /// The built-in material that brushes start with: a grey grid, with one square to each repeat of its texture.
    pub const GRID_MATERIAL: Self = Self::built_in(0xfd);
    /// The built-in texture of [`Self::GRID_MATERIAL`].
    pub const GRID_TEXTURE: Self = Self::built_in(0xfc);

    /// The bits that mark a derived id, and their values. Its UUID version is 8, which no random or named one has.
    const DERIVED_MASK: u128 = 0xffffffff_0000_f000_c000_000000000000;
    const DERIVED_MARK: u128 = 0xde71bed0_0000_8000_8000_000000000000;

    const BUILT_IN_BASE: u128 = 0x00000000_0000_8000_8000_000000000000;

    pub(crate) const fn built_in(number: u8) -> Self {
        Self(Uuid::from_u128(Self::BUILT_IN_BASE | number as u128))
    }

    /// The id with this UUID.
    pub const fn from_uuid(uuid: Uuid) -> Self {
        Self(uuid)
    }

    /// A fresh id, for an asset that comes from no file.
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }

    /// The id of an [item](Source::item) of the file that `file_key` stands for. The key should be the same for that
    /// file on every machine, and differ from that of any other.
    #[doc(hidden)]
    pub fn of_item(file_key: &str, item: &str) -> Self {
        const NAMESPACE: Uuid = Uuid::from_u128(0x6d617175_6574_4465_8061_737365747300);
        Self(Uuid::new_v5(&NAMESPACE, format!("{file_key}\0{item}\x000").as_bytes()))
    }

    /// The [derived](Self::is_derived) id of an asset whose contents have this hash.
    #[doc(hidden)]
    pub const fn derived(hash: u128) -> Self {
        Self(Uuid::from_u128(hash & !Self::DERIVED_MASK | Self::DERIVED_MARK))
    }

    /// Whether the asset is one that a scene makes for itself, such as the mesh of a brush. It is in no file and lasts
    /// only while it is needed, so nothing that is saved may refer to it.
    pub const fn is_derived(self) -> bool {
        self.0.as_u128() & Self::DERIVED_MASK == Self::DERIVED_MARK
    }

    /// The id to try next when this one is taken, for a file below a folder of this name.
    pub(crate) fn successor(self, folder: &OsStr) -> Self {
        Self(Uuid::new_v5(&self.0, folder.to_string_lossy().as_bytes()))
    }

    /// The UUID inside.
    pub const fn uuid(self) -> Uuid {
        self.0
    }

    /// Whether this is [`Self::NIL`].
    pub const fn is_nil(self) -> bool {
        self.0.is_nil()
    }

    /// Whether this id is reserved for the assets that every [`Assets`](crate::Assets) has.
    pub const fn is_built_in(self) -> bool {
        self.0.as_u128() >> 8 == Self::BUILT_IN_BASE >> 8
    }
}

impl fmt::Display for AssetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for AssetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AssetId({})", self.0)
    }
}

impl FromStr for AssetId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

// A named newtype over text in every format, so that tools can tell an asset from any other string.
impl Serialize for AssetId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct("AssetId", self.0.hyphenated().encode_lower(&mut Uuid::encode_buffer()))
    }
}

impl<'de> Deserialize<'de> for AssetId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl<'de> de::Visitor<'de> for Text {
            type Value = AssetId;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the UUID of an asset")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<AssetId, D::Error> {
                inner.deserialize_str(self)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<AssetId, E> {
                text.parse().map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
            }
        }
        deserializer.deserialize_newtype_struct("AssetId", Text)
    }
}

/// Where an asset is on disk.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Source {
    /// The file. It is absolute in memory; scene files store it relative to themselves.
    pub path: PathBuf,
    /// Which of the file's assets this is, as `kind/name`: `mesh/Wall`, `clip/Walk`.
    pub item: String,
}

impl Source {
    /// The source of `item` in the file at `path`.
    pub fn new(path: impl Into<PathBuf>, item: impl Into<String>) -> Self {
        Self { path: path.into(), item: item.into() }
    }

    /// The item without its kind.
    pub fn name(&self) -> &str {
        self.item.split_once('/').map_or(&self.item, |(_, name)| name)
    }

    /// The best id that can be made without asking the disk: from the item, the file's name and its folder's name.
    pub(crate) fn id_by_names(&self) -> AssetId {
        let mut tail = self.path.iter().rev().map(|part| part.to_string_lossy());
        let file = tail.next().unwrap_or_default();
        let folder = tail.next().unwrap_or_default();
        AssetId::of_item(&format!("{folder}/{file}"), &self.item)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.item, self.path.display())
    }
}
