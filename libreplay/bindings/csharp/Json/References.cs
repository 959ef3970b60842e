using System;
using System.Collections.Generic;
using System.Text;

namespace Replay
{
    /// <summary>
    /// Reads the references in one JSON text, such as {"$ref":"#/units","id":7}. An object is made when it is first
    /// needed and filled later, so neither a cycle nor a long chain takes stack.
    /// </summary>
    internal sealed unsafe class References
    {
        public const string PathMember = "$ref", TypeMember = "$type", MoreMember = "$more", ValueMember = "$value";
        /// <summary>This numbers a shared collection. It begins as PathMember does, so that In finds both.</summary>
        public const string ReferentMember = "$referent";
        private static readonly byte[] PathLabel = LabelOf(PathMember), ValueLabel = LabelOf(ValueMember),
                                       ReferentLabel = LabelOf(ReferentMember);

        public readonly byte[] Text;
        // Objects and collections are known by their positions in the text.
        private readonly Dictionary<int, object> objects = new Dictionary<int, object>();
        private readonly HashSet<int> awaitingHome = new HashSet<int>();
        private readonly Dictionary<int, Dictionary<string, int>> children =
            new Dictionary<int, Dictionary<string, int>>();
        private readonly Dictionary<ulong, object> sharedCollections = new Dictionary<ulong, object>();
        private readonly Queue<Action> fillObjects = new Queue<Action>(), fillCollections = new Queue<Action>();

        private References(byte[] text)
        {
            Text = text;
        }

        /// <summary>Returns null if the text has no reference.</summary>
        public static References In(byte[] text)
        {
            // This finds a reference inside a dictionary's key too, where its quotes are escaped.
            const int Ref = '$' | 'r' << 8 | 'e' << 16 | 'f' << 24;
            fixed (byte* first = text)
            {
                // A turn of a loop is slow on Mono, so each tries four places. A path follows the name anyway.
                for (byte* at = first, end = first + text.Length; at + 7 <= end; at += 4)
                {
                    if (*(int*)at == Ref || *(int*)(at + 1) == Ref || *(int*)(at + 2) == Ref || *(int*)(at + 3) == Ref)
                    {
                        return new References(text);
                    }
                }
            }
            return null;
        }

        // A dictionary may have either name as a key, so these two also look at what follows.
        public static bool IsNext(JsonReader reader)
        {
            if (!reader.IsFirstMember(PathLabel)) return false;
            JsonReader ahead = reader.Fork();
            return ahead.Find(PathMember) && ahead.Take("\"#");
        }

        public static bool IsSharedCollectionNext(JsonReader reader) =>
            reader.IsFirstMember(ReferentLabel) && reader.Fork().Find(ValueMember) && reader.Fork().Find(TypeMember);

        /// <summary>Moves past the number of a shared collection, if one is next.</summary>
        public static JsonReader Unwrapped(JsonReader reader)
        {
            if (IsSharedCollectionNext(reader)) reader.Find(ValueMember);
            reader.Peek();
            return reader;
        }

        /// <summary>A reader at the whole value.</summary>
        public JsonReader AtRoot()
        {
            JsonReader reader = At(0);
            if (reader.IsFirstMember(ValueLabel)) reader.Find(ValueMember);
            return reader;
        }

        public JsonReader At(int position) => new JsonReader(Text) { Position = position, References = this };

        /// <summary>Reads a reference, and returns a reader at the home of its object.</summary>
        public JsonReader Follow(JsonReader reader, out string typeName)
        {
            string path = null, id = null;
            typeName = null;
            for (bool more = reader.Open('{'); more; more = reader.Next('}'))
            {
                switch (reader.Name())
                {
                    case PathMember: path = reader.Text(); break;
                    case TypeMember: typeName = reader.Text(); break;
                    case "id": id = Encoding.UTF8.GetString(reader.Value()); break;
                    default: reader.Skip(); break;
                }
            }
            int position = Unwrapped(At(0)).Position;
            string[] names = path.Split('/');
            bool isFound = names[0] == "#";
            for (int i = 1; isFound && i < names.Length; ++i)
            {
                string name = names[i].Replace("~1", "/").Replace("~0", "~");
                isFound = ChildrenOf(position).TryGetValue(name, out position);
                if (isFound) position = Unwrapped(At(position)).Position;
            }
            if (isFound && Text[position] == '[') isFound = ChildrenOf(position).TryGetValue("id=" + id, out position);
            if (isFound && Text[position] == '{' && !IsNext(At(position))) return At(position);
            string target = id == null ? path : $"{path} with the id {id}";
            throw new JsonFault($"the reference to {target} leads to no object");
        }

        /// <summary>Reads an object of a class, or a reference to one. It may stay blank until Finish.</summary>
        public object Read(JsonReader reader, FieldsCodec declared)
        {
            if (IsNext(reader)) return Checked(ReadReference(reader, declared), declared);
            int position = reader.Position;
            // A dictionary's key is a text of its own, and never a home.
            bool isHome = reader.Reads(Text);
            if (isHome && awaitingHome.Remove(position))
            {
                reader.Skip();
                return Checked(objects[position], declared);
            }
            FieldsCodec codec = declared.KindAt(reader, null);
            object value = codec.Create();
            if (isHome) objects[position] = value;
            codec.Fill(reader, value);
            return value;
        }

        /// <summary>The copy that is complete first serves for all. It may lie inside another.</summary>
        public object ReadSharedCollection(JsonReader reader, Codec codec)
        {
            reader.Find(ReferentMember);
            ulong number = reader.Integer(out bool unused);
            string typeName = AtMember(reader, TypeMember).Text();
            AtMember(reader, ValueMember);
            object read = null;
            if (SharedAs(number, codec) == null) read = ((codec as ListCodec)?.Named(typeName) ?? codec).Read(reader);
            else reader.Skip();
            if (reader.Next('}')) throw reader.Expected("the end of a shared collection");
            return sharedCollections[number] = SharedAs(number, codec) ?? read;
        }

        /// <summary>A set or a dictionary may look at its keys' fields, so it is filled after all objects.</summary>
        public void FillLater(Action fill) => fillCollections.Enqueue(fill);

        public void Finish()
        {
            while (fillObjects.Count > 0) fillObjects.Dequeue()();
            while (fillCollections.Count > 0) fillCollections.Dequeue()();
        }

        private static byte[] LabelOf(string name) => Encoding.ASCII.GetBytes($"\"{name}\"");

        private static JsonReader AtMember(JsonReader reader, string name) =>
            reader.Next('}') && reader.Name() == name ? reader : throw reader.Expected(name);

        private static object Checked(object value, FieldsCodec declared) => declared.Type.IsInstanceOfType(value)
            ? value
            : throw new JsonFault($"the same object is read as a {value.GetType().Name} and as a {declared.Type.Name}");

        private object SharedAs(ulong number, Codec codec) =>
            sharedCollections.TryGetValue(number, out object read) && codec.Type.IsInstanceOfType(read) ? read : null;

        private object ReadReference(JsonReader reader, FieldsCodec declared)
        {
            JsonReader home = Follow(reader, out string typeName);
            if (objects.TryGetValue(home.Position, out object value)) return value;
            FieldsCodec codec = declared.KindAt(home, typeName);
            object made = objects[home.Position] = codec.Create();
            awaitingHome.Add(home.Position);
            fillObjects.Enqueue(() => codec.Fill(home, made));
            return made;
        }

        /// <summary>The positions of an object's members by name, or of a list's elements by index and by id.</summary>
        private Dictionary<string, int> ChildrenOf(int position)
        {
            if (children.TryGetValue(position, out Dictionary<string, int> found)) return found;
            found = children[position] = new Dictionary<string, int>();
            JsonReader reader = At(position);
            bool isList = reader.Peek() == '[';
            int index = 0;
            for (bool more = reader.Open(isList ? '[' : '{'); more; more = reader.Next(isList ? ']' : '}'))
            {
                string name = isList ? (index++).ToString() : reader.Name();
                reader.Peek();
                found[name] = reader.Position;
                JsonReader id = isList && !IsNext(reader) ? reader.Fork() : null;
                if (id != null && id.Find("id")) found["id=" + Encoding.UTF8.GetString(id.Value())] = reader.Position;
                reader.Skip();
            }
            return found;
        }
    }
}
