//! The closed vocabularies of `.ze_info`. Each word is one that both old and new drivers know.

macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $variant:ident = $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
        pub enum $name {
            $($(#[$attribute])* #[doc = concat!("`", $text, "`")] #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            fn word(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(self.word())
            }
        }

        impl crate::ze_info::Value for $name {
            fn append_to(&self, text: &mut String) {
                text.push_str(self.word());
            }
        }
    )*};
}

keywords! {
    /// What the driver puts in a slot of the cross-thread payload.
    ArgumentType {
        /// A parameter passed by value, or one piece of it:
        ByValue = "arg_byvalue",
        /// A buffer, local-memory, image or sampler parameter:
        ByPointer = "arg_bypointer",
        /// The 64-bit address of a buffer that is otherwise reached through the binding table:
        BufferAddress = "buffer_address",
        /// A buffer's distance from the start of its surface:
        BufferOffset = "buffer_offset",
        GlobalIdOffset = "global_id_offset",
        GlobalSize = "global_size",
        LocalSize = "local_size",
        EnqueuedLocalSize = "enqueued_local_size",
        GroupCount = "group_count",
        WorkDimensions = "work_dimensions",
        PrivateBaseStateless = "private_base_stateless",
        PrintfBuffer = "printf_buffer",
        ImplicitArgumentBuffer = "implicit_arg_buffer",
        ImageWidth = "image_width",
        ImageHeight = "image_height",
        ImageDepth = "image_depth",
        ImageChannelDataType = "image_channel_data_type",
        ImageChannelOrder = "image_channel_order",
        ImageArraySize = "image_array_size",
        ImageSampleCount = "image_num_samples",
        ImageMipLevelCount = "image_num_mip_levels",
        SamplerAddress = "sampler_address",
        SamplerNormalized = "sampler_normalized",
        SamplerSnapWorkaround = "sampler_snap_wa",
    }

    /// How the code reaches what a pointer parameter names.
    AddressMode {
        /// By the 64-bit address in the payload:
        Stateless = "stateless",
        /// Through the binding table:
        Stateful = "stateful",
        Bindless = "bindless",
        /// By an offset into shared local memory:
        SharedLocal = "slm",
    }

    /// What a pointer parameter names.
    AddressSpace {
        Global = "global",
        Local = "local",
        Constant = "constant",
        Image = "image",
        Sampler = "sampler",
    }

    /// What the kernel does through a pointer parameter.
    Access {
        ReadOnly = "readonly",
        WriteOnly = "writeonly",
        ReadWrite = "readwrite",
    }

    /// The shape of an image parameter.
    ImageType {
        Buffer = "image_buffer",
        Image1d = "image_1d",
        Image1dArray = "image_1d_array",
        Image2d = "image_2d",
        Image2dArray = "image_2d_array",
        Image2dDepth = "image_2d_depth",
        Image2dArrayDepth = "image_2d_array_depth",
        Image3d = "image_3d",
    }

    /// The kind of a sampler parameter.
    SamplerType {
        Texture = "texture",
    }

    /// What a sampler does with coordinates outside the image.
    SamplerAddressing {
        None = "none",
        Repeat = "repeat",
        ClampEdge = "clamp_edge",
        ClampBorder = "clamp_border",
        Mirror = "mirror",
    }

    /// How a sampler combines texels.
    SamplerFilter {
        Nearest = "nearest",
        Linear = "linear",
    }

    /// What the driver puts in each thread's own payload.
    PerThreadType {
        /// For each of one to three dimensions, 16 bits a lane, padded to whole registers:
        LocalId = "local_id",
        /// The ids of a SIMD1 thread, side by side:
        PackedLocalIds = "packed_local_ids",
    }

    /// Where a per-thread buffer lives.
    BufferType {
        /// At `private_base_stateless`:
        Global = "global",
        Scratch = "scratch",
        SharedLocal = "slm",
    }

    /// What a per-thread buffer holds.
    BufferUsage {
        Private = "private_space",
        Spill = "spill_fill_space",
        /// Private variables and spills together:
        Single = "single_space",
    }
}
