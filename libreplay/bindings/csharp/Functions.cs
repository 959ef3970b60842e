using System;
using System.Runtime.InteropServices;
using static Replay.Native;

// The constructor fills in the fields by reflection.
#pragma warning disable 649

namespace Replay
{
    /// <summary>The functions of a loaded libreplay_c. Each is found by the name of its type.</summary>
    internal sealed unsafe class Functions
    {
        public readonly replay_last_error LastError;
        public readonly replay_hash_state HashState;
        public readonly replay_recorder_start RecorderStart;
        public readonly replay_recorder_add RecorderAdd;
        public readonly replay_recorder_step RecorderStep;
        public readonly replay_recorder_mark RecorderMark;
        public readonly replay_recorder_attach RecorderAttach;
        public readonly replay_recorder_rewind RecorderRewind;
        public readonly replay_recorder_confirm RecorderConfirm;
        public readonly replay_recorder_ticks_left_out RecorderTicksLeftOut;
        public readonly replay_recorder_report_desync RecorderReportDesync;
        public readonly replay_recorder_note_crash RecorderNoteCrash;
        public readonly replay_recorder_finish RecorderFinish;
        public readonly replay_recorder_close RecorderClose;
        public readonly replay_reader_open_limited ReaderOpen;
        public readonly replay_reader_header ReaderHeader;
        public readonly replay_reader_tick_count ReaderTickCount;
        public readonly replay_reader_next ReaderNext;
        public readonly replay_reader_details ReaderDetails;
        public readonly replay_reader_command_json ReaderCommandJson;
        public readonly replay_reader_view_json ReaderViewJson;
        public readonly replay_reader_is_complete ReaderIsComplete;
        public readonly replay_reader_crash ReaderCrash;
        public readonly replay_reader_close ReaderClose;
        public readonly replay_verify_limited Verify;
        public readonly replay_result_free ResultFree;
        public readonly replay_referee Referee;
        public readonly replay_ruling_free RulingFree;
        public readonly replay_serve Serve;

        public Functions(Func<string, IntPtr> find, string place)
        {
            Func<string, Exception> unfit =
                why => new ReplayException($"{place} {why}; use the library that came with the binding");
            Func<Type, Delegate> get = type =>
            {
                IntPtr address = find(type.Name);
                if (address == IntPtr.Zero) throw unfit("lacks " + type.Name);
                return Marshal.GetDelegateForFunctionPointer(address, type);
            };
            uint version = ((replay_abi_version)get(typeof(replay_abi_version)))();
            if (version != AbiVersion) throw unfit($"has ABI version {version}, and this binding needs {AbiVersion}");
            foreach (var field in typeof(Functions).GetFields()) field.SetValue(this, get(field.FieldType));
        }

        /// <summary>The error of the call that has just failed.</summary>
        public ReplayException Error() => new ReplayException(Utf8.Read(LastError()));

        public long Check(long result) => result >= 0 ? result : throw Error();

        public void* Check(void* result)
        {
            if (result == null) throw Error();
            return result;
        }
    }
}
