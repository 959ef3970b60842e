using System;
using System.Runtime.InteropServices;

// The fields are filled in by the library.
#pragma warning disable 649

namespace Replay
{
    /// <summary>What the binding uses of replay.h, by its names there. A test compares the two.</summary>
    internal static unsafe class Native
    {
        public const uint AbiVersion = 2;
        private const CallingConvention C = CallingConvention.Cdecl;

        public struct replay_info
        {
            public byte* name, version, content;
            public uint ticks, seconds;
            public byte* command_schema, state_schema;
        }

        public struct replay_bytes
        {
            public byte* data;
            public UIntPtr size;
        }

        public struct replay_entry
        {
            public byte* name, data;
            public UIntPtr size;
        }

        public struct replay_command
        {
            public byte* source, payload;
            public UIntPtr size;
        }

        public struct replay_tick
        {
            public long number, microseconds;
            public replay_command* commands;
            public UIntPtr command_count;
        }

        public struct replay_host
        {
            public IntPtr fail, write, reject, mark, break_invariant, save_game, hash_channel, set_image;
            public IntPtr write_fields, read_fields;
        }

        public struct replay_plugin
        {
            public uint abi_version, has_globals;
            public IntPtr start, step, hash, describe, create, destroy, save, load, view;
            public IntPtr create_ai, propose, destroy_ai, loads_exactly, draw_picture;
        }

        public struct replay_header
        {
            public uint abi_version;
            public replay_info info;
            public ulong seed;
            public byte* config;
            public long first_tick;
            public replay_bytes start_state;
            public replay_entry* metadata;
            public UIntPtr metadata_count;
            public replay_entry* attachments;
            public UIntPtr attachment_count;
        }

        public struct replay_recorder_setup
        {
            public replay_header header;
            public byte* options;
            public replay_plugin* plugin;
            public IntPtr game, spare_game, fork, write, write_context;
            public int has_late_channels;
        }

        public struct replay_rejection
        {
            public UIntPtr command;
            public byte* reason;
        }

        public struct replay_marker
        {
            public byte* name;
            public int by_game;
        }

        public struct replay_details
        {
            public replay_rejection* rejections;
            public UIntPtr rejection_count;
            public replay_marker* markers;
            public UIntPtr marker_count;
            public replay_entry* hashes;
            public UIntPtr hash_count;
            public replay_entry* attachments;
            public UIntPtr attachment_count;
            public replay_bytes save, view;
        }

        public struct replay_field
        {
            public byte* path, expected, actual;
        }

        public struct replay_result
        {
            public byte* verdict, cause, description;
            public long ticks, hashes_checked, failing_tick, fields_tick;
            public replay_field* fields;
            public UIntPtr field_count;
        }

        public struct replay_ruling
        {
            public byte* verdict, cause, refused, recorded_version, model_version;
            public ulong seed;
            public long failing_tick, ticks, commands, rejected;
            public replay_entry* values;
            public UIntPtr value_count;
        }

        [UnmanagedFunctionPointer(C)]
        public delegate byte* replay_last_error();
        [UnmanagedFunctionPointer(C)]
        public delegate uint replay_abi_version();
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_hash_state(byte* schema, byte* state, UIntPtr size, ulong* hash);
        [UnmanagedFunctionPointer(C)]
        public delegate void* replay_recorder_start(byte* path, replay_recorder_setup* setup);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_recorder_add(IntPtr recorder, byte* source, byte* payload, UIntPtr size);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_recorder_step(IntPtr recorder, long microseconds);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_recorder_mark(IntPtr recorder, byte* name, int byGame);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_recorder_attach(IntPtr recorder, byte* name, byte* data, UIntPtr size);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_recorder_rewind(IntPtr recorder, long tick);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_recorder_confirm(IntPtr recorder, long tick);
        [UnmanagedFunctionPointer(C)]
        public delegate long replay_recorder_ticks_left_out(IntPtr recorder);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_recorder_report_desync(IntPtr recorder, long tick);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_recorder_note_crash(
            IntPtr recorder, byte* kind, byte* type, byte* message, byte* stack);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_recorder_finish(IntPtr recorder);
        [UnmanagedFunctionPointer(C)]
        public delegate void replay_recorder_close(IntPtr recorder);
        [UnmanagedFunctionPointer(C)]
        public delegate void* replay_reader_open_limited(byte* path, void* options, uint maxExpansion);
        [UnmanagedFunctionPointer(C)]
        public delegate replay_header* replay_reader_header(IntPtr reader);
        [UnmanagedFunctionPointer(C)]
        public delegate long replay_reader_tick_count(IntPtr reader);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_reader_next(IntPtr reader, replay_tick** tick);
        [UnmanagedFunctionPointer(C)]
        public delegate replay_details* replay_reader_details(IntPtr reader);
        [UnmanagedFunctionPointer(C)]
        public delegate byte* replay_reader_command_json(IntPtr reader, UIntPtr command);
        [UnmanagedFunctionPointer(C)]
        public delegate byte* replay_reader_view_json(IntPtr reader);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_reader_is_complete(IntPtr reader);
        [UnmanagedFunctionPointer(C)]
        public delegate byte* replay_reader_crash(IntPtr reader, int survived);
        [UnmanagedFunctionPointer(C)]
        public delegate void replay_reader_close(IntPtr reader);
        [UnmanagedFunctionPointer(C)]
        public delegate replay_result* replay_verify_limited(
            byte* path, replay_plugin* plugin, IntPtr game, uint maxExpansion);
        [UnmanagedFunctionPointer(C)]
        public delegate void replay_result_free(replay_result* result);
        [UnmanagedFunctionPointer(C)]
        public delegate replay_ruling* replay_referee(
            byte* path, replay_plugin* plugin, IntPtr game, replay_header* start, byte* options);
        [UnmanagedFunctionPointer(C)]
        public delegate void replay_ruling_free(replay_ruling* ruling);
        [UnmanagedFunctionPointer(C)]
        public delegate int replay_serve(replay_plugin* plugin, IntPtr game);
        [UnmanagedFunctionPointer(C)]
        public delegate void replay_call(IntPtr game, byte* name, byte* arguments, replay_host* host);

        // The members of structs, each named for its struct and its field. Others of the same type share it.
        [UnmanagedFunctionPointer(C)]
        public delegate void host_mark(replay_host* host, byte* text);
        [UnmanagedFunctionPointer(C)]
        public delegate void host_write(replay_host* host, byte* data, UIntPtr size);
        [UnmanagedFunctionPointer(C)]
        public delegate void host_reject(replay_host* host, UIntPtr command, byte* reason);
        [UnmanagedFunctionPointer(C)]
        public delegate void host_hash_channel(replay_host* host, byte* channel, byte* hash, UIntPtr size);
        [UnmanagedFunctionPointer(C)]
        public delegate void plugin_start(IntPtr game, ulong seed, byte* config, replay_host* host);
        [UnmanagedFunctionPointer(C)]
        public delegate void plugin_step(IntPtr game, replay_tick* tick, replay_host* host);
        [UnmanagedFunctionPointer(C)]
        public delegate void plugin_describe(IntPtr game, replay_info* info, replay_host* host);
        [UnmanagedFunctionPointer(C)]
        public delegate void plugin_save(IntPtr game, replay_host* host);
        [UnmanagedFunctionPointer(C)]
        public delegate int plugin_load(IntPtr game, byte* save, UIntPtr size, replay_host* host);
        [UnmanagedFunctionPointer(C)]
        public delegate ulong plugin_hash(IntPtr game, replay_host* host);
        [UnmanagedFunctionPointer(C)]
        public delegate IntPtr plugin_create_ai(IntPtr game, byte* source, byte* style, ulong seed, replay_host* host);
        [UnmanagedFunctionPointer(C)]
        public delegate void plugin_propose(IntPtr ai, long tick, replay_host* host);
        [UnmanagedFunctionPointer(C)]
        public delegate int recorder_setup_write(IntPtr context, byte* data, UIntPtr size);
    }
}
