using System;
using System.Runtime.InteropServices;
using static Replay.Native;

namespace Replay
{
    /// <summary>The functions of a loaded libreplay_c.</summary>
    internal sealed unsafe class Functions
    {
        public readonly replay_last_error LastError;
        public readonly replay_hash_json HashJson;
        public readonly replay_recorder_open_with RecorderOpenWith;
        public readonly replay_recorder_add RecorderAdd;
        public readonly replay_recorder_begin_tick RecorderBeginTick;
        public readonly replay_recorder_set_state RecorderSetState;
        public readonly replay_recorder_wants_state RecorderWantsState;
        public readonly replay_recorder_reject RecorderReject;
        public readonly replay_recorder_mark RecorderMark;
        public readonly replay_recorder_hash_channel RecorderHashChannel;
        public readonly replay_recorder_finish RecorderFinish;
        public readonly replay_recorder_close RecorderClose;
        public readonly replay_reader_open ReaderOpen;
        public readonly replay_reader_header ReaderHeader;
        public readonly replay_reader_tick_count ReaderTickCount;
        public readonly replay_reader_next ReaderNext;
        public readonly replay_reader_details ReaderDetails;
        public readonly replay_reader_command_json ReaderCommandJson;
        public readonly replay_reader_view_json ReaderViewJson;
        public readonly replay_reader_is_complete ReaderIsComplete;
        public readonly replay_reader_close ReaderClose;
        public readonly replay_verify Verify;
        public readonly replay_result_free ResultFree;
        public readonly replay_serve Serve;

        private readonly Func<string, IntPtr> find;
        private readonly string place;

        public Functions(Func<string, IntPtr> find, string place)
        {
            this.find = find;
            this.place = place;
            uint version = Get<replay_abi_version>()();
            if (version != AbiVersion)
                throw Unfit($"has ABI version {version}, and this binding needs {AbiVersion}");
            LastError = Get<replay_last_error>();
            HashJson = Get<replay_hash_json>();
            RecorderOpenWith = Get<replay_recorder_open_with>();
            RecorderAdd = Get<replay_recorder_add>();
            RecorderBeginTick = Get<replay_recorder_begin_tick>();
            RecorderSetState = Get<replay_recorder_set_state>();
            RecorderWantsState = Get<replay_recorder_wants_state>();
            RecorderReject = Get<replay_recorder_reject>();
            RecorderMark = Get<replay_recorder_mark>();
            RecorderHashChannel = Get<replay_recorder_hash_channel>();
            RecorderFinish = Get<replay_recorder_finish>();
            RecorderClose = Get<replay_recorder_close>();
            ReaderOpen = Get<replay_reader_open>();
            ReaderHeader = Get<replay_reader_header>();
            ReaderTickCount = Get<replay_reader_tick_count>();
            ReaderNext = Get<replay_reader_next>();
            ReaderDetails = Get<replay_reader_details>();
            ReaderCommandJson = Get<replay_reader_command_json>();
            ReaderViewJson = Get<replay_reader_view_json>();
            ReaderIsComplete = Get<replay_reader_is_complete>();
            ReaderClose = Get<replay_reader_close>();
            Verify = Get<replay_verify>();
            ResultFree = Get<replay_result_free>();
            Serve = Get<replay_serve>();
        }

        /// <summary>The error of the call that has just failed.</summary>
        public ReplayException Error() => new ReplayException(Utf8.Read(LastError()));

        public long Check(long result) => result >= 0 ? result : throw Error();

        public void* Check(void* result)
        {
            if (result == null) throw Error();
            return result;
        }

        private T Get<T>()
        {
            IntPtr address = find(typeof(T).Name);
            if (address == IntPtr.Zero) throw Unfit("lacks " + typeof(T).Name);
            return Marshal.GetDelegateForFunctionPointer<T>(address);
        }

        private ReplayException Unfit(string why) =>
            new ReplayException($"{place} {why}; use the library that came with the binding");
    }
}
