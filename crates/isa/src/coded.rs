//! Enumerations whose members each have a hardware code and an assembly name.

/// Declares such an enumeration, with `ALL`, `code`, `from_code` and `name`.
macro_rules! coded {
    ($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $member:ident = $code:literal, $text:literal;)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`.")] $(#[$note])* $member = $code,)*
        }

        impl $name {
            /// Every member.
            pub const ALL: &[$name] = &[$($name::$member),*];

            /// The hardware's number for this member.
            pub const fn code(self) -> u32 {
                self as u32
            }

            /// The member that the hardware numbers `code`.
            pub const fn from_code(code: u32) -> Option<$name> {
                match code {
                    $($code => Some($name::$member),)*
                    _ => None,
                }
            }

            /// The name in assembly text.
            pub const fn name(self) -> &'static str {
                match self {
                    $($name::$member => $text,)*
                }
            }
        }
    };
}

pub(crate) use coded;
