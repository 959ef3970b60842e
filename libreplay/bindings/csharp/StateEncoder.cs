using System.Linq;

namespace Replay
{
    /// <summary>Gives a game's view, save and channels in the form that the replay's state schema asks for.</summary>
    internal sealed class StateEncoder
    {
        /// <summary>Whether the schema is "json". Such a replay has hashes of the state as a tree, in text.</summary>
        public bool UsesText;
        /// <summary>Whether the game's loop has run since the view was made.</summary>
        public bool MayHaveChanged;

        private readonly Game game;
        private readonly Purpose purpose;
        // Each writer remembers whether its last value shared objects, so the state has one to itself.
        private readonly PackedWriter stateWriter = new PackedWriter(), channelWriter = new PackedWriter();
        // A recorder's hash, history and keyframe share these. A check reads anew, since it looks for changes.
        private object state;
        private ByteBuffer view;

        public StateEncoder(Game game, Purpose purpose)
        {
            this.game = game;
            this.purpose = purpose;
        }

        /// <summary>Call this before the game changes.</summary>
        public void Forget() => state = view = null;

        public ByteBuffer View()
        {
            if (purpose == Purpose.Compare) Forget();
            if (view != null) return view;
            MayHaveChanged = false;
            return view = Encode(Form.View);
        }

        /// <summary>Returns null if the state that was hashed is gone, and its view cannot stand in for it.</summary>
        public ByteBuffer Save()
        {
            if (purpose == Purpose.Compare) Forget();
            if (view != null && stateWriter.ServesAsSave) return view;
            if (view != null && MayHaveChanged)
            {
                // The last keyframe is stored in Finish, and has to agree with the last tick's hash.
                var hashed = new ByteBuffer();
                hashed.Append(view.ToArray());
                view = hashed;
                if (!Encode(Form.View).ToArray().SequenceEqual(hashed.ToArray())) return null;
            }
            view = null;
            return Encode(Form.Save);
        }

        public ByteBuffer Channel(string name, object value)
        {
            Purpose use = purpose == Purpose.Load ? Purpose.Record : purpose;
            return UsesText
                ? channelWriter.Print(value, use, Form.Tree, "channels", name)
                : channelWriter.Pack(value, use, Form.View, "channels", name);
        }

        /// <summary>Throws for a state that would load as another value.</summary>
        public void PrepareLoad()
        {
            Forget();
            // A replay with the schema "json" may have been recorded from such a state, and still has to verify.
            if (!UsesText) stateWriter.Pack(game.State, Purpose.Load, Form.Save, "state");
        }

        private ByteBuffer Encode(Form form)
        {
            state = state ?? game.State;
            return UsesText
                ? stateWriter.Print(state, purpose, Form.Tree, "state")
                : stateWriter.Pack(state, purpose, form, "state");
        }
    }
}
